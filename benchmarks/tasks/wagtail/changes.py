"""Wagtail tasks that change an existing record."""

from benchmarks.apps import records
from benchmarks.tasks import pools
from benchmarks.tasks.pools import column
from benchmarks.tasks.template import Kind, Template, pool
from benchmarks.tasks.writes import Edited, Removed

DRAFTS = pool(title=[row["title"] for row in records.REQUESTS if not row["in_review"]])
IN_REVIEW = pool(title=[row["title"] for row in records.REQUESTS if row["in_review"]])


TEMPLATES = (
    Template(
        id="wagtail.change-amount",
        kind=Kind.EDIT,
        text='Change the amount of the request "{title}" to "{amount}" and keep it as a draft.',
        start="/admin/pages/2/",
        steps=(
            'Click "{title}" in the row of "{title}"',
            'Type "{amount}" into Amount',
            "Click Save draft",
        ),
        pools=(DRAFTS, pools.NEW_AMOUNTS),
        writes=(Edited("requests", {"title": "{title}"}, {"amount": "{amount}"}),),
    ),
    Template(
        id="wagtail.change-email",
        kind=Kind.EDIT,
        text='Change the email of the user "{username}" to "{email}".',
        start="/admin/users/",
        steps=(
            'Type "{username}" into the search box',
            'Open the more options menu in the row of "{username}"',
            "Click Edit",
            'Type "{email}" into Email',
            "Click Save",
        ),
        pools=(pools.USERNAMES, pool(email=[f"desk{n}@example.test" for n in range(10, 40)])),
        writes=(Edited("users", {"username": "{username}"}, {"email": "{email}"}),),
    ),
    Template(
        id="wagtail.deactivate-user",
        kind=Kind.EDIT,
        text='Deactivate the user "{username}".',
        start="/admin/users/",
        steps=(
            'Open the more options menu in the row of "{username}"',
            "Click Edit",
            "Untick Active",
            "Click Save",
        ),
        pools=(pools.USERNAMES,),
        writes=(Edited("users", {"username": "{username}"}, {"is_active": 0}),),
    ),
    Template(
        id="wagtail.change-phone",
        kind=Kind.EDIT,
        text='Change the phone number of the supplier "{name}" to "{phone}".',
        start="/admin/snippets/office/supplier/",
        steps=(
            'Click "{name}" in the row of "{name}"',
            'Type "{phone}" into Phone',
            "Click Save",
        ),
        pools=(pools.COMPANIES, pools.NEW_PHONES),
        writes=(Edited("office_supplier", {"name": "{name}"}, {"phone": "{phone}"}),),
    ),
    Template(
        id="wagtail.delete-supplier",
        kind=Kind.EDIT,
        text='Delete the supplier "{name}".',
        start="/admin/snippets/office/supplier/",
        steps=(
            'Tick the box in the row of "{name}"',
            "Click Delete",
            "Click Yes, delete",
        ),
        pools=(pools.COMPANIES,),
        writes=(Removed("office_supplier", {"name": "{name}"}),),
    ),
    Template(
        id="wagtail.change-redirect",
        kind=Kind.EDIT,
        text='Point the redirect from "{path}" at "{link}".',
        start="/admin/redirects/",
        steps=(
            'Click "{path}" in the row of "{path}"',
            'Type "{link}" into the URL to redirect to',
            "Click Save",
        ),
        pools=(
            pool(path=column(records.REDIRECTS, "old_path")),
            pool(link=[f"https://example.test/moved/{n}" for n in range(10, 40)]),
        ),
        writes=(Edited("redirects", {"old_path": "{path}"}, {"redirect_link": "{link}"}),),
        held_out=True,
    ),
    Template(
        id="wagtail.approve-request",
        kind=Kind.RECOVER,
        text='Approve the request "{title}" with the comment "{comment}".',
        start="/admin/reports/workflow/",
        steps=(
            'Click "{title}"',
            "Open the menu of more actions beside Save draft",
            "Click Approve with comment",
            'Type "{comment}" into Comment',
            "Click Approve in the dialog",
        ),
        pools=(IN_REVIEW, pool(comment=[f"Charge to cost centre {n}" for n in range(310, 340)])),
        writes=(
            Edited(
                "approvals", {"title": "{title}"}, {"status": "approved", "comment": "{comment}"}
            ),
            Edited("requests", {"title": "{title}"}, {"live": 1}),
        ),
    ),
    Template(
        id="wagtail.request-changes",
        kind=Kind.RECOVER,
        text='Send the request "{title}" back for changes with the comment "{comment}".',
        start="/admin/reports/workflow/",
        steps=(
            'Click "{title}"',
            "Open the menu of more actions beside Save draft",
            "Click Request changes",
            'Type "{comment}" into Comment',
            "Click Request changes in the dialog",
        ),
        pools=(
            IN_REVIEW,
            pool(comment=[f"Get a quote from {brand}" for brand in pools.NEW_BRANDS]),
        ),
        writes=(
            Edited(
                "approvals",
                {"title": "{title}"},
                {"status": "needs_changes", "comment": "{comment}"},
            ),
        ),
        held_out=True,
    ),
)
