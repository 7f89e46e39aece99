"""Each application's database as business records, without timestamps and derived columns."""

from benchmarks.apps.database import Schema

_DJANGO_USERS = """
    SELECT id, username, email, first_name, last_name, password, is_active, is_staff, is_superuser,
        (SELECT group_concat(g.name) FROM auth_user_groups m
         JOIN auth_group g ON g.id = m.group_id WHERE m.user_id = u.id) AS groups
    FROM auth_user u"""

WAGTAIL = Schema(
    views={
        "users": _DJANGO_USERS,
        # A draft lives in the page's latest revision.
        "requests": """
            SELECT p.id, p.draft_title AS title, p.slug, p.live, p.locked,
                parent.title AS parent,
                json_extract(r.content, '$.department') AS department,
                json_extract(r.content, '$.amount') AS amount,
                json_extract(r.content, '$.reason') AS reason,
                json_extract(r.content, '$.seo_title') AS seo_title,
                json_extract(r.content, '$.search_description') AS search_description,
                json_extract(r.content, '$.show_in_menus') AS show_in_menus
            FROM wagtailcore_page p
            LEFT JOIN wagtailcore_revision r ON r.id = p.latest_revision_id
            LEFT JOIN wagtailcore_page parent
                ON parent.path = substr(p.path, 1, length(p.path) - 4)""",
        "approvals": """
            SELECT w.id, p.draft_title AS title, w.status,
                (SELECT group_concat(nullif(comment, '')) FROM wagtailcore_taskstate
                 WHERE workflow_state_id = w.id) AS comment
            FROM wagtailcore_workflowstate w LEFT JOIN wagtailcore_page p ON p.id = w.object_id""",
        "redirects": """
            SELECT id, old_path, redirect_link, redirect_page_id, site_id, is_permanent
            FROM wagtailredirects_redirect""",
        "collections": """
            SELECT c.id, c.name, parent.name AS parent FROM wagtailcore_collection c
            LEFT JOIN wagtailcore_collection parent
                ON parent.path = substr(c.path, 1, length(c.path) - 4)""",
    },
    covered=(
        "auth_user",
        "auth_user_groups",
        "office_purchaserequest",
        "wagtailcore_collection",
        "wagtailcore_page",
        "wagtailcore_revision",
        "wagtailcore_taskstate",
        "wagtailcore_workflowstate",
        "wagtailredirects_redirect",
    ),
    bookkeeping=(
        "django_*",
        "wagtailadmin_*",
        "wagtailcore_*logentry",
        "wagtailcore_pagesubscription",
        "wagtailcore_referenceindex",
        "wagtailsearch_*",
        "wagtailusers_userprofile",
    ),
)

OSCAR = Schema(
    views={
        "users": _DJANGO_USERS,
        "products": """
            SELECT p.id, title, upc, description, is_public, is_discountable, parent_id,
                meta_title, meta_description, c.name AS type,
                (SELECT group_concat(k.name) FROM catalogue_productcategory m
                 JOIN catalogue_category k ON k.id = m.category_id
                 WHERE m.product_id = p.id) AS categories
            FROM catalogue_product p
            LEFT JOIN catalogue_productclass c ON c.id = p.product_class_id""",
        "stock": """
            SELECT s.id, p.title, partner_id, partner_sku, price, price_currency, num_in_stock,
                low_stock_threshold
            FROM partner_stockrecord s JOIN catalogue_product p ON p.id = s.product_id""",
        "categories": """
            SELECT id, name, description, depth, is_public, meta_title, meta_description
            FROM catalogue_category""",
        "product_types": """
            SELECT id, name, requires_shipping, track_stock FROM catalogue_productclass""",
        "partners": "SELECT id, name FROM partner_partner",
        "partner_addresses": """
            SELECT a.id, p.name, line1, line2, line3, line4 AS city, state, postcode,
                country_id AS country
            FROM partner_partneraddress a JOIN partner_partner p ON p.id = a.partner_id""",
        "ranges": "SELECT id, name, description, is_public, includes_all_products FROM offer_range",
        # Oscar adds a system note of its own to each change of status.
        "order_notes": """
            SELECT n.id, o.number, n.message FROM order_ordernote n
            JOIN order_order o ON o.id = n.order_id WHERE n.note_type != 'System'""",
    },
    covered=(
        "auth_user",
        "auth_user_groups",
        "catalogue_category",
        "catalogue_product",
        "catalogue_productcategory",
        "catalogue_productclass",
        "offer_range",
        "order_ordernote",
        "partner_partner",
        "partner_partneraddress",
        "partner_stockrecord",
    ),
    bookkeeping=(
        "analytics_*",
        "basket_basket",  # made by merely viewing a page; its lines are compared
        "django_admin_log",
        "django_content_type",
        "django_session",
        "order_orderstatuschange",
        "thumbnail_kvstore",
    ),
)

SUPERSET = Schema(
    views={
        "users": """
            SELECT id, username, first_name, last_name, email, password, active,
                (SELECT group_concat(r.name) FROM ab_user_role m
                 JOIN ab_role r ON r.id = m.role_id WHERE m.user_id = u.id) AS roles
            FROM ab_user u""",
        "charts": """
            SELECT id, slice_name AS name, description, viz_type, params, datasource_id,
                cache_timeout, certified_by, certification_details,
                (SELECT group_concat(user_id) FROM slice_user WHERE slice_id = s.id) AS owners
            FROM slices s""",
        # Without json_metadata, to which Superset adds defaults on any save.
        "dashboards": """
            SELECT id, dashboard_title AS title, slug, published, css, position_json, theme_id,
                certified_by, certification_details,
                (SELECT group_concat(user_id) FROM dashboard_user
                 WHERE dashboard_id = d.id) AS owners
            FROM dashboards d""",
        "layers": "SELECT id, name, descr FROM annotation_layer",
        # The server rewrites its built-in themes whenever it starts.
        "themes": "SELECT id, theme_name, json_data FROM themes WHERE NOT is_system",
    },
    covered=(
        "ab_user",
        "ab_user_role",
        "annotation_layer",
        "dashboard_user",
        "dashboards",
        "slice_user",
        "slices",
    ),
    bookkeeping=("cache_keys", "key_value", "logs", "query", "tab_state", "table_schema"),
)
