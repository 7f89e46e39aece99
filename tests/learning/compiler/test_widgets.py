"""One entry is one step, whatever events it fires and however the page handles its keys."""


def kinds(taught):
    return [step.kind for step in taught.stored.skill.steps]


def assert_wrote(taught, writes, **values):
    result = taught.replay(**values)
    assert (result.status, taught.site.writes) == ("success", writes), result.reason


def test_fields_that_handle_their_own_keys(lesson):
    page = """<h1>Part</h1><label>Code <input id=code></label><label>Tags <input id=tag></label><p id=chips></p>
    <label>Text <textarea id=text></textarea></label><label>Name <input id=n></label><script>
    let model = '', tags = [];
    $('#code').onkeydown = e => { if (e.key.length == 1) { e.preventDefault(); e.target.value = model += e.key } };
    $('#tag').onkeydown = e => { if (e.key == ',') {
      e.preventDefault(); tags.push(e.target.value); e.target.value = ''; $('#chips').textContent = tags } };
    $('#n').onkeydown = e => e.key == 'Enter' && post('part', {model, tags, text: $('#text').value, name: e.target.value})
    </script>"""

    def script(page, code, tag, name):
        page.get_by_label("Code").press_sequentially(code)
        page.get_by_label("Tags").press_sequentially(f"{tag},")
        page.get_by_label("Text").press_sequentially("One\nTwo")
        page.get_by_label("Name").fill(name)
        page.keyboard.press("Enter")

    taught = lesson("Add {name} as {code} with the tag {tag}", page)
    taught.teach(script, code="ab12", tag="steel", name="Hinge")
    assert kinds(taught) == ["fill", "fill", "fill", "fill", "press"]
    sent = {"model": "zz9", "tags": ["brass"], "text": "One\nTwo", "name": "Latch"}
    assert_wrote(taught, [("part", sent)], code="zz9", tag="brass", name="Latch")


def test_a_code_editor_and_a_styled_select_keep_their_field_out_of_sight(lesson):
    page = """<h1>Rule</h1><div id=pick style="width:200px;height:30px;border:1px solid"><span id=shown>Low</span>
    <input role=combobox aria-label=Level readonly style="width:1px;height:1px;opacity:0;border:0;padding:0"></div>
    <div id=list hidden><p role=option>Low<p role=option>Mid<p role=option>High</div>
    <div id=ed style="position:relative;height:60px"><div style="float:left;width:20px">1</div><pre id=lines>x</pre>
    <textarea aria-label=Rule style="position:absolute;top:0;width:1px;height:1px;opacity:0"></textarea></div>
    <button onclick="post('rule', {code, level: $('#shown').textContent})">Save</button><script>
    let code = 'x', all = false; const keys = $('textarea');
    $('#pick').onclick = () => $('#list').hidden = false;
    $('#list').onclick = e => { $('#shown').textContent = e.target.textContent; $('#list').hidden = true };
    $('#ed').onclick = () => keys.focus();
    keys.onkeydown = e => { if (e.ctrlKey && e.key == 'a') { all = true; e.preventDefault() } };
    keys.oninput = () => { $('#lines').textContent = code = (all ? '' : code) + keys.value; all = false; keys.value = '' }
    </script>"""

    def script(page, code, level):
        page.click("#shown")
        page.get_by_role("option", name=level).click()
        page.click("#ed")
        page.keyboard.press("Control+a")
        page.keyboard.type(code)
        page.get_by_role("button").click()

    taught = lesson("Set the rule {code} at {level}", page).teach(script, code="a > 1", level="Mid")
    assert kinds(taught) == ["click", "click", "fill", "click"]
    assert taught.stored.skill.steps[0].target.name == "Level"
    sent = {"code": "f(b) < 2", "level": "High"}
    assert_wrote(taught, [("rule", sent)], **sent)


def test_a_grids_cell_is_known_by_its_row_and_column_and_opened_by_typing(lesson):
    rows = "".join(
        f"<div role=row><div role=gridcell>{item}</div><div role=gridcell tabindex=0 id={item}>{price}</div></div>"
        for item, price in (("Bolt", "4"), ("Washer", "2"), ("Hinge", ""))
    )
    page = f"""<style>[role=row]{{display:flex}}[role=row]>*{{width:200px;height:30px}}</style><h1>Prices</h1>
    <div role=grid><div role=row><div role=columnheader>Item</div><div role=columnheader>Price</div></div>{rows}</div>
    <script>onkeydown = e => {{ const cell = e.target.closest('[tabindex]');
      if (e.key == 'Enter') {{ post('price', {{item: cell.id, price: e.target.value}}); cell.textContent = e.target.value }}
      else if (e.target == cell) {{ e.preventDefault(); cell.innerHTML = '<input aria-label=Editor>';
        cell.firstChild.value = e.key; cell.firstChild.focus() }} }}</script>"""

    def script(page, item, price):
        page.click(f"#{item}")
        page.keyboard.type(price)
        page.keyboard.press("Enter")

    taught = lesson("Price {item} at {price}", page).teach(script, item="Bolt", price="5.25")
    assert kinds(taught) == ["click", "fill", "press"]
    for item in ("Washer", "Hinge"):
        assert_wrote(taught, [("price", {"item": item, "price": "7.5"})], item=item, price="7.5")


def test_a_card_is_dragged_to_the_lane_that_the_task_names(lesson):
    cards = {"Doing": ["Audit", "Budget"], "Review": ["Census"], "Finished": []}
    lanes = "".join(
        f"<section id={lane}><h2>{lane}</h2>{''.join(f'<p>{card}' for card in own)}</section>"
        for lane, own in cards.items()
    )
    page = f"""<style>section{{float:left;width:200px;height:240px;user-select:none}}</style><h1>Board</h1>{lanes}
    <script>let held; onpointerdown = e => held = e.target.closest('p');
    onpointerup = e => {{ const lane = e.target.closest('section');
      lane.append(held); post('move', {{card: held.textContent, lane: lane.id}}) }}</script>"""

    def script(page, card, lane):
        page.get_by_text(card).drag_to(page.get_by_text("Census"))

    taught = lesson("Move {card} to {lane}", page).teach(script, card="Audit", lane="Review")
    assert kinds(taught) == ["drag"]
    moved = {"card": "Budget", "lane": "Finished"}
    assert_wrote(taught, [("move", moved)], **moved)
    assert taught.replay(card="Budget", lane="Lost").status == "failed"
    assert taught.site.writes == []


def test_a_request_of_unknown_purpose_is_allowed_once_and_not_required(lesson):
    def page(query):
        return f"""<h1>Part</h1><label>Name <input id=n></label><button onclick="
        post('part', {{name: $('#n').value}}).then(() => {{ for (let i = 0; i < {extras[0]}; i++)
          fetch('/api/badges', {{method: 'POST', body: '{{}}'}}).catch(() => 0) }})">Save</button>"""

    def script(page, name):
        page.get_by_label("Name").fill(name)
        page.get_by_role("button").click()

    extras = [1]
    taught = lesson("Add {name}", {"/": page}).teach(script, name="Hinge")
    extras[0] = 0
    assert_wrote(taught, [("part", {"name": "Latch"})], name="Latch")
    extras[0] = 2
    taught.replay(name="Catch")
    assert [verb for verb, _ in taught.site.writes] == ["part", "badges"]
