"""Fill a migrated Wagtail database."""

import django
from django.db import transaction
from harness import load_records


def seed() -> None:
    # Models can be imported only after django.setup().
    from django.contrib.auth.models import Group, User
    from office.models import PurchaseRequest, Supplier
    from wagtail.contrib.redirects.models import Redirect
    from wagtail.models import Collection, Page

    records = load_records()
    User.objects.create_superuser(**records["admin"])
    teams = {name: Group.objects.create(name=name) for name in records["teams"]}
    users = []
    for person in records["people"]:
        team = teams[person.pop("team")]
        users.append(User.objects.create_user(**person))
        users[-1].groups.add(team)

    for company in records["companies"]:
        Supplier.objects.create(**company)
    for redirect in records["redirects"]:
        Redirect.objects.create(old_path=redirect["old_path"], redirect_link=redirect["link"])
    for city in records["cities"]:
        Collection.get_first_root_node().add_child(name=f"{city} office")

    home = Page.objects.get(depth=2)
    home.title = home.draft_title = "Requests"
    home.save()
    for i, request in enumerate(records["requests"]):
        in_review, owner = request.pop("in_review"), users[i % 12]
        page = home.add_child(instance=PurchaseRequest(**request, live=False, owner=owner))
        page.save_revision(user=owner, log_action=True)
        if in_review:
            page.refresh_from_db()
            page.get_workflow().start(page, owner)


if __name__ == "__main__":
    django.setup()
    with transaction.atomic():
        seed()
