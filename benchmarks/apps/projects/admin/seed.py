"""Fill a migrated database with accounts."""

import django
from harness import load_records

if __name__ == "__main__":
    django.setup()
    from django.contrib.auth.models import Group, User

    records = load_records()
    User.objects.create_superuser(**records["admin"])
    for name in records["teams"]:
        Group.objects.create(name=name)
    for person in records["people"]:
        team = Group.objects.get(name=person.pop("team"))
        team.user_set.add(User.objects.create_user(**person))
    for city in records["cities"]:  # groups with no members
        Group.objects.create(name=f"{city} visitors")
