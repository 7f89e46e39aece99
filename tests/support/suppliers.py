"""A supplier form with a text, a fixed list and a number."""

TEXT = "Add the supplier {name} in {region} with the limit {limit}"


def form(regions=("Africa", "Europe", "Asia"), button="Save"):
    options = "".join(f"<option value={r[:2].lower()}>{r}" for r in regions)
    return f"""<h1>New supplier</h1><label>Name <input id=n></label>
    <label>Region <select id=r><option value="">Choose{options}</select></label>
    <label>Limit <input id=l type=number step=any></label>
    <button onclick="post('add', {{name: $('#n').value, region: $('#r').value, limit: $('#l').value}})"
    >{button}</button>"""


PAGES = {"/": form()}


def add_supplier(page, name, region, limit):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Region").select_option(label=region)
    page.get_by_label("Limit").fill(str(limit))
    page.get_by_role("button").click()


def added(name, region="as", limit="20"):
    return "add", {"name": name, "region": region, "limit": limit}
