"""A help desk's back office. Run as a script, it makes its database from JSON on standard input."""

import json
import os
import sys
from datetime import date

from sqladmin import Admin, ModelView
from sqladmin.authentication import AuthenticationBackend
from sqlalchemy import Column, Enum, ForeignKey, Table, create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, relationship
from starlette.applications import Starlette

engine = create_engine("sqlite:///db.sqlite3", connect_args={"check_same_thread": False})


class Base(DeclarativeBase):
    id: Mapped[int] = mapped_column(primary_key=True)

    def __str__(self):
        return self.name


ticket_tags = Table(
    "ticket_tags",
    Base.metadata,
    Column("ticket_id", ForeignKey("tickets.id"), primary_key=True),
    Column("tag_id", ForeignKey("tags.id"), primary_key=True),
)


class Customer(Base):
    __tablename__ = "customers"
    name: Mapped[str] = mapped_column(unique=True)
    city: Mapped[str]
    phone: Mapped[str]
    active: Mapped[bool] = mapped_column(default=True)


class Tag(Base):
    __tablename__ = "tags"
    name: Mapped[str] = mapped_column(unique=True)


class Ticket(Base):
    __tablename__ = "tickets"
    subject: Mapped[str]
    priority: Mapped[str] = mapped_column(Enum("Low", "Normal", "High", "Urgent"))
    due: Mapped[date]
    customer_id: Mapped[int] = mapped_column(ForeignKey("customers.id"))
    customer: Mapped[Customer] = relationship()
    tags: Mapped[list[Tag]] = relationship(secondary=ticket_tags)

    def __str__(self):
        return self.subject


class CustomerAdmin(ModelView, model=Customer):
    column_list = (Customer.id, Customer.name, Customer.city, Customer.active)
    column_searchable_list = (Customer.name,)
    column_sortable_list = (Customer.name, Customer.city)


class TicketAdmin(ModelView, model=Ticket):
    column_list = (Ticket.id, Ticket.subject, Ticket.customer, Ticket.priority, Ticket.due)
    column_searchable_list = (Ticket.subject,)
    form_columns = (Ticket.subject, Ticket.customer, Ticket.priority, Ticket.due, Ticket.tags)


class TagAdmin(ModelView, model=Tag):
    column_list = (Tag.id, Tag.name)


class Authentication(AuthenticationBackend):
    async def login(self, request):
        form = await request.form()
        if f"{form['username']}:{form['password']}" != os.environ["BENCHMARK_ACCOUNT"]:
            return False
        request.session["user"] = form["username"]
        return True

    async def logout(self, request):
        request.session.clear()
        return True

    async def authenticate(self, request):
        return "user" in request.session


def seed(records):
    Base.metadata.create_all(engine)
    with Session(engine) as session, session.begin():
        customers = [Customer(**customer) for customer in records["customers"]]
        tags = [Tag(name=name) for name in records["tags"]]
        session.add_all([*customers, *tags])
        session.add_all(
            Ticket(
                subject=subject,
                priority=("Low", "Normal", "High")[n % 3],
                due=date(2025, 1 + n % 12, 1 + n % 28),
                customer=customers[n * 7 % len(customers)],
                tags=tags[:1],
            )
            for n, subject in enumerate(records["tickets"])
        )


app = Starlette()
authentication = Authentication(secret_key="only-for-the-benchmark-on-loopback")
admin = Admin(app, engine, title="Help desk", authentication_backend=authentication)
for view in (TicketAdmin, CustomerAdmin, TagAdmin):
    admin.add_view(view)

if __name__ == "__main__":
    seed(json.load(sys.stdin))
