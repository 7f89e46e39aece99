"""The order desk of a small shop."""

import math
import sqlite3
from contextlib import closing
from datetime import date

import pandas as pd
import streamlit as st

DATABASE = "db.sqlite3"
PAGE_SIZE = 10
ORDERS = "SELECT id, name AS number, customer, product, quantity, due, status FROM orders"


def query(sql, *parameters):
    with closing(sqlite3.connect(DATABASE)) as connection:
        return pd.read_sql_query(sql, connection, params=parameters)


def execute(sql, *parameters):
    with closing(sqlite3.connect(DATABASE)) as connection, connection:
        return connection.execute(sql, parameters).lastrowid


def names(table):
    return query(f"SELECT name FROM {table} ORDER BY name")["name"]


def turn_page(step):
    st.session_state.page += step


def ship(order):
    execute("UPDATE orders SET status = 'shipped' WHERE id = ?", order.id)
    st.toast(f"{order.number} was shipped.")


def orders():
    st.title("Orders")
    rows = query(f"{ORDERS} ORDER BY id")
    pages = math.ceil(len(rows) / PAGE_SIZE)
    page = st.session_state.setdefault("page", 1)
    widths = [2, 3, 3, 2, 2]
    headings = ("Order", "Customer", "Product", "Status")
    for column, heading in zip(st.columns(widths), headings, strict=False):
        column.markdown(f"**{heading}**")
    for order in rows.iloc[(page - 1) * PAGE_SIZE : page * PAGE_SIZE].itertuples():
        number, customer, product, status, action = st.columns(widths, vertical_alignment="center")
        number.write(order.number)
        customer.write(order.customer)
        product.write(order.product)
        status.write(order.status)
        shipped = order.status == "shipped"
        action.button("Ship", key=f"ship-{order.id}", on_click=ship, args=[order], disabled=shipped)
    back, position, onward = st.columns(3)
    back.button("Previous", on_click=turn_page, args=[-1], disabled=page == 1)
    position.caption(f"Page {page} of {pages}")
    onward.button("Next", on_click=turn_page, args=[1], disabled=page == pages)


def new_order():
    st.title("New order")
    with st.form("order", clear_on_submit=True):
        customer = st.selectbox("Customer", names("customers"), index=None)
        product = st.selectbox("Product", names("products"), index=None)
        quantity = st.number_input("Quantity", min_value=1, value=1)
        due = st.date_input("Due date", value=None, min_value=date(2020, 1, 1))
        submitted = st.form_submit_button("Place order", type="primary")
    if submitted and not (customer and product and due):
        st.error("Choose a customer, a product and a due date.")
    elif submitted:
        number = f"SO-{query('SELECT max(id) FROM orders').iat[0, 0] + 1001}"
        execute(
            "INSERT INTO orders VALUES (NULL, ?, ?, ?, ?, ?, 'open')",
            *(number, customer, product, quantity, due.isoformat()),
        )
        st.success(f"Order {number} was placed.")


def products():
    st.title("Products")
    name = st.selectbox("Product", names("products"), index=None, placeholder="Choose a product")
    if name:
        product = query("SELECT * FROM products WHERE name = ?", name).iloc[0]
        with st.form(f"product-{product.id}"):
            price = st.number_input("Price", min_value=0.0, value=float(product.price), step=0.5)
            listed = st.checkbox("Listed in the shop", value=bool(product.listed))
            if st.form_submit_button("Save"):
                update = "UPDATE products SET price = ?, listed = ? WHERE name = ?"
                execute(update, price, listed, name)
                st.success(f"{name} was saved.")
    st.dataframe(query("SELECT name, price, listed FROM products"), hide_index=True)


@st.dialog("Delete customer")
def confirm_deletion(name):
    st.write(f"Delete {name}? This cannot be undone.")
    if st.button("Yes, delete", type="primary"):
        execute("DELETE FROM customers WHERE name = ?", name)
        st.session_state.notice = f"{name} was deleted."
        st.rerun()


def customers():
    st.title("Customers")
    if notice := st.session_state.pop("notice", None):
        st.success(notice)
    search = st.text_input("Search by name")
    if not search:
        st.dataframe(query("SELECT name, city FROM customers"), hide_index=True)
        return
    found = query("SELECT * FROM customers WHERE name LIKE ? LIMIT 10", f"%{search}%")
    if found.empty:
        st.info("No customer has that name.")
    for customer in found.itertuples():
        with st.container(border=True):
            st.subheader(customer.name)
            city, points = st.columns(2)
            city.metric("City", customer.city)
            points.metric("Loyalty points", customer.points)
            if st.button("Delete", key=f"delete-{customer.id}"):
                confirm_deletion(customer.name)


st.set_page_config(page_title="Order desk", layout="wide")
st.navigation(
    [
        st.Page(orders, title="Orders", default=True),
        st.Page(new_order, title="New order"),
        st.Page(products, title="Products"),
        st.Page(customers, title="Customers"),
    ]
).run()
