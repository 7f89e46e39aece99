<?php
$wgSitename = 'Workshop Wiki';
$wgServer = getenv('BENCHMARK_URL');
$wgScriptPath = '';
$wgUsePathInfo = false;
$wgSecretKey = str_repeat('only-for-the-benchmark', 3);
$wgEnableEmail = false;
$wgPingback = false;
$wgCategoryPagingLimit = 20;
$wgDefaultSkin = 'vector';
wfLoadSkin('Vector');
wfLoadExtension('WikiEditor');

// Sessions and caches are in the wiki's one database, so that a reset leaves nothing stale.
$wgDBtype = 'sqlite';
$wgDBname = 'wiki';
$wgSQLiteDataDir = getenv('BENCHMARK_DATA');
$wgCacheDirectory = "$wgSQLiteDataDir/cache";
$wgMainCacheType = CACHE_NONE;
$wgSessionCacheType = CACHE_DB;
$wgObjectCacheSessionExpiry = 7 * 86400;
$wgJobRunRate = 0;
