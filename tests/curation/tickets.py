"""A help desk that speaks JSON-RPC, with many lookups and a large context in each call."""

import json

CONTEXT = {"lang": "en_US", "tz": "Europe/Oslo", "uid": 2} | {f"flag_{n}": n for n in range(20)}
PAGE = """<h1>New ticket</h1><label>Title <input id=t></label>
<label>Priority <select id=p><option value=11>Low<option value=12>High<option value=13>Urgent</select></label>
<label>Due <input id=d type=date></label><label>Remark <input id=r></label><button id=s>Save</button>
<script>
let id = 0;
const rpc = (method, args) => fetch('/rpc', {method: 'POST', headers: {'Content-Type': 'application/json'},
  body: JSON.stringify({jsonrpc: '2.0', id: ++id, method, params: {args, context: CONTEXT}})}).then(r => r.json());
rpc('menu.load', []);
$('#t').oninput = () => { rpc('ticket.onchange', [{}]); rpc('tag.list', []) };
$('#p').onchange = () => { rpc('ticket.onchange', [{}]); rpc('team.search', [{active: true}]) };
$('#s').onclick = async () => {
  const made = await rpc('ticket.create', [JSON.stringify({title: $('#t').value, priority_id: +$('#p').value,
    due: $('#d').value + 'T00:00:00Z', remark: btoa($('#r').value), team_id: 4})]);
  if (!made.result) return;
  await rpc('ticket.assign', [{ticket_id: made.result.id}]);
  await Promise.all(['ticket.read', 'message.list', 'follower.list', 'activity.count', 'tag.list'].map(m => rpc(m, [])));
  $('#toast').textContent = 'Saved.';
};
</script>""".replace("CONTEXT", json.dumps(CONTEXT))
TASK = "Add the ticket {title} with priority {priority}, due {due}, remark {remark}"
EXAMPLE = {"title": "Broken lamp", "priority": "High", "due": "2031-03-04", "remark": "Room four"}


def answering(site, **answers):
    """An `on_post` that stores each change. `answers` replace the reply to `ticket.NAME`."""

    def on_post(path, call):
        name = call["method"].partition(".")[2]
        if name in ("create", "assign"):
            site.writes.append((name, call["params"]["args"][0]))
        usual = {"create": {"id": 7000 + len(site.requests)}, "assign": {"state": "done"}}
        answer = answers.get(name, {"result": usual.get(name, [])})
        body = json.dumps({"jsonrpc": "2.0", "id": call["id"]} | answer)
        return 200, {"Content-Type": "application/json"}, body

    return on_post


def add_ticket(page, title, priority, due, remark):
    page.get_by_label("Title").fill(title)
    page.get_by_label("Priority").select_option(label=priority)
    page.get_by_label("Due").fill(due)
    page.get_by_label("Remark").fill(remark)
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Saved.").wait_for()
