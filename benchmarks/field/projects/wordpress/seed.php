<?php
// Run in WordPress's folder, with the records as JSON on standard input.
$records = json_decode(file_get_contents('php://stdin'), true);
define('WP_INSTALLING', true);
require 'wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

wp_install('Workshop Journal', $records['user'], 'admin@example.com', false, '', $records['password']);
update_option('show_avatars', 0);  // they come from another site
update_option('permalink_structure', '');
update_user_meta(1, 'wp_persisted_preferences', [
    'core/edit-post' => ['welcomeGuide' => false],
    '_modified' => gmdate('c'),
]);

$categories = array_map('wp_create_category', $records['categories']);
$authors = [];
foreach ($records['users'] as $user) {
    $id = wp_insert_user($user + ['user_pass' => wp_generate_password()]);
    if ($user['role'] === 'author') {
        $authors[] = $id;
    }
}
foreach ($records['posts'] as $n => $title) {
    wp_insert_post([
        'post_title' => $title,
        'post_content' => "<!-- wp:paragraph -->\n<p>Notes from the workshop.</p>\n<!-- /wp:paragraph -->",
        'post_status' => 'publish',
        'post_author' => $authors[$n % count($authors)],
        'post_category' => [$categories[$n % count($categories)]],
        'post_date' => gmdate('Y-m-d 09:00:00', strtotime("2024-06-30 -$n days")),
    ]);
}
