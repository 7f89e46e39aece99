<?php
// Takes the place of Debian's, which reads /etc/wordpress.
define('DB_NAME', 'wordpress');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:' . getenv('BENCHMARK_SOCKET'));
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', getenv('BENCHMARK_URL'));
define('WP_SITEURL', WP_HOME);

// No update checks, news or other outside requests.
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
define('DISABLE_WP_CRON', true);
$wp_filter['pre_http_request'][10][] = [
    'function' => fn() => new WP_Error('offline', 'This site makes no requests.'),
    'accepted_args' => 0,
];
$wp_filter['admin_init'][0][] = [
    'function' => function () {
        foreach (['core', 'plugins', 'themes'] as $part) {
            remove_action('admin_init', "_maybe_update_$part");
        }
    },
    'accepted_args' => 0,
];

$table_prefix = 'wp_';
defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
