"""WebSocket frames are writes: held, compared, recorded and played back."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from evoskill import Library
from evoskill.model.recording import OPENED, RECEIVED, frame_exchange
from evoskill.model.requests.call import FRAME
from evoskill.model.write import Write
from evoskill.surfaces.browser.socket_playback import Conversation
from tests.support.teaching import idle, library_bytes, stored_run, yes
from tests.support.wire_site import HANG_UP, demonstrate, learn_from_recording

NOTES = """<h1>Notes</h1><label>Note <input id=t></label><button id=add>Add</button><script>
const socket = new WebSocket(`ws://${location.host}/live`);
let next = Math.floor(Math.random() * 1e6), asked;
const frame = () => JSON.stringify({type: 'add', requestId: asked = ++next, text: $('#t').value});
socket.onmessage = async ({data}) => {
  if (JSON.parse(data).requestId === asked) $('#toast').textContent = 'Saved.' };
$('#add').onclick = () => { SEND }</script>"""
PLAIN = "socket.send(frame())"


def notes(wired, send=PLAIN):
    lesson = wired("Add the note {text}", NOTES.replace("SEND", send))

    def on_frame(payload):
        message = json.loads(payload)
        if message["type"] != "add":
            return []
        lesson.site.writes.append(message["text"])
        return ['{"type": "tick"}', json.dumps({"requestId": message.get("requestId"), "ok": True})]

    lesson.site.on_frame = on_frame
    return lesson


def add(page, text):
    page.fill("#t", text)
    page.click("#add")
    page.get_by_text("Saved.").wait_for()


@pytest.mark.parametrize(
    "send",
    [PLAIN, "socket.send(new TextEncoder().encode(frame()))", "socket.send(new Blob([frame()]))"],
    ids=["text", "bytes", "blob"],
)
def test_a_frame_with_another_value_never_leaves(wired, send):
    lesson = notes(wired, send).teach(add, text="Buy milk")
    assert (lesson.replay(text="Call Ann").status, lesson.site.writes) == ("success", ["Call Ann"])
    lesson.site.pages["/"] = lesson.site.pages["/"].replace("$('#t').value", "'Untitled'")
    result = lesson.replay(text="Call Bob")
    assert result.status != "success" and lesson.site.frames == []
    outcomes = [w.outcome for s in stored_run(lesson.library, result).steps for w in s.writes]
    assert outcomes == ["blocked"]


def test_a_socket_is_learned_from_its_recording_with_other_ids(wired):
    lesson = notes(wired)
    demonstrate(lesson, add, text="Buy milk")
    learn_from_recording(lesson)
    assert (lesson.replay(text="Call Ann").status, lesson.site.writes) == ("success", ["Call Ann"])


@pytest.mark.parametrize("answer", [[HANG_UP], ['{"requestId": 0, "ok": true}']])
def test_a_frame_without_its_own_answer_is_unknown(wired, monkeypatch, answer):
    lesson = notes(wired).teach(add, text="Buy milk")
    settings = lesson.library._settings
    lesson.library._settings = settings.model_copy(update={"timeout": 1.5})
    lesson.site.on_frame = lambda payload: answer
    assert (lesson.replay(text="Call Ann").status, len(lesson.site.frames)) == ("unknown", 1)


def test_held_frames_keep_their_order_and_go_before_a_close(wired):
    lesson = notes(wired, "socket.send(new Blob(['1st'])); socket.send('2nd'); socket.close()")
    lesson.site.on_frame = lambda payload: []

    def agent(episode):
        box = episode.page.locator("#add").bounding_box()
        episode.act({"kind": "click", "x": box["x"] + 5, "y": box["y"] + 5})

    lesson.replay(agent, text="x")
    assert lesson.site.frames == [b"1st", "2nd"]


def test_frames_flow_while_an_agent_thinks(wired):
    lesson = notes(wired, f"setTimeout(() => {PLAIN}, 200)")

    def think(page, text):
        page.fill("#t", text)
        page.click("#add")
        time.sleep(0.8)
        assert lesson.site.writes == [text]

    run = demonstrate(lesson, think, text="Buy milk")
    assert [(w.fields["text"], w.outcome) for w in run.writes] == [("Buy milk", "accepted")]


def test_heartbeats_go_on_while_a_person_is_asked(wired):
    send = """setInterval(() => socket.send('{"type":"ping"}'), 50);
              socket.send('{"type": "delete", "id": 4}')"""
    lesson, heard = notes(wired, send), []

    def approve(request):
        before = len(lesson.site.frames)
        time.sleep(0.5)
        heard.append(len(lesson.site.frames) - before)
        return False

    def agent(episode):
        box = episode.page.locator("#add").bounding_box()
        episode.act({"kind": "click", "x": box["x"] + 5, "y": box["y"] + 5})

    lesson.replay(agent, {"approve": approve}, text="x")
    assert heard[0] > 2 and set(lesson.site.frames) == {'{"type":"ping"}'}


def test_a_socket_older_than_the_run_is_held_and_works_after_it(wired, page):
    lesson = notes(wired).teach(add, text="Buy milk")
    page.goto(lesson.site.url)
    page.wait_for_function("socket.readyState === 1")
    page.evaluate("$('#t').oninput = () => socket.send('{\"type\": \"wipe\"}'); 0")
    lesson.site.reset()
    task = lesson.task(text="Call Ann")
    lesson.library.wrap(idle, approve=yes).run(type(task)(task.text, None, task.params), page=page)
    assert [json.loads(frame)["type"] for frame in lesson.site.frames] == ["add"]
    page.evaluate("$('#toast').textContent = ''")
    add(page, "By hand")
    assert lesson.site.writes == ["Call Ann", "By hand"]


def test_a_frame_from_a_worker_is_reported(wired):
    worker = """const socket = new WebSocket(`ws://${location.host}/live`);
    onmessage = ({data}) => socket.send(data); socket.onmessage = ({data}) => postMessage(data)"""
    lesson = notes(wired, "worker.postMessage(frame())")
    lesson.site.pages["/w.js"] = (200, {"Content-Type": "text/javascript"}, worker)
    lesson.site.pages["/"] += (
        "<script>const worker = new Worker('/w.js'); worker.onmessage = socket.onmessage</script>"
    )

    def slowly(page, text):
        page.wait_for_timeout(400)
        add(page, text)

    run = demonstrate(lesson, slowly, text="Buy milk")
    assert [(w.fields["text"], w.outcome) for w in run.writes] == [("Buy milk", "accepted")]


def test_no_token_in_a_frame_is_stored(wired, tmp_path):
    token = "a1b2c3d4e5f6a7b8c9d0"
    send = f"socket.send(JSON.stringify({{type: 'hello', token: '{token[:9]}' + '{token[9:]}'}}));"
    lesson = notes(wired, send.replace("token:", "['tok' + 'en']:") + PLAIN)
    demonstrate(lesson, add, text="Buy milk")
    stored = library_bytes(tmp_path / "library")
    assert token in lesson.site.frames[0] and b'"hello"' in stored and token.encode() not in stored


def test_an_asynchronous_run_holds_frames_too(wired, tmp_path):
    lesson = notes(wired).teach(add, text="Buy milk")
    lesson.site.reset()

    async def nobody(episode):
        pass

    async def run():
        with Library(tmp_path / "library") as library:
            return await library.wrap(nobody, approve=yes).arun(lesson.task(text="Call Ann"))

    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(asyncio.run, run()).result()
    assert (result.status, lesson.site.writes) == ("success", ["Call Ann"])


# Socket.IO's start: a handshake, joining by polling, and then the move to a socket.
SOCKET_IO = """<h1>Notes</h1><script>(async () => {
const url = more => `/live?EIO=4&t=${Math.random().toString(36).slice(2)}&transport=${more}`;
const {sid} = JSON.parse((await (await fetch(url('polling'))).text()).slice(1));
await fetch(url(`polling&sid=${sid}`), {method: 'POST', body: '40'});
if (!(await (await fetch(url(`polling&sid=${sid}`))).text()).startsWith('40')) return;
const socket = new WebSocket(`ws://${location.host}${url(`websocket&sid=${sid}`)}`);
socket.onopen = () => socket.send('2probe');
socket.onmessage = ({data}) => {
  if (data.startsWith('430')) return $('#toast').textContent = 'Saved.';
  socket.send('5');
  document.body.insertAdjacentHTML('beforeend', '<label>Note <input id=t></label><button id=add>Add</button>');
  $('#add').onclick = () => socket.send('420' + JSON.stringify(['add', {text: $('#t').value}]));
}})()</script>"""


def test_socket_io_is_learned_from_its_recording(wired):
    text = {"Content-Type": "text/plain"}
    polled = {"/live": lambda query: (200, text, "40{}" if "sid" in query else '0{"sid":"s1"}')}
    answers = {"2probe": ["3probe"], "5": []}
    lesson = wired(
        "Add the note {text}", polled | {"/": SOCKET_IO},
        on_frame=lambda payload: answers.get(payload, ['430[{"ok":true}]']),
    )  # fmt: skip
    demonstrate(lesson, add, text="Buy milk")
    learn_from_recording(lesson)
    assert lesson.replay(text="Call Ann").status == "success"
    assert lesson.site.frames[2:] == ['420["add",{"text":"Call Ann"}]']


MUTATION = '{"id":"%s","type":"subscribe","payload":{"query":"mutation { add }"}}'
JOIN = '["%s","%s","room","phx_join",{}]'


@pytest.mark.parametrize(
    ("recorded", "sent", "answers"),
    [
        (['>421["add",1]', '<431[{"n":1}]'], ['4217["add",1]'], ['4317[{"n":1}]']),
        (
            [">" + MUTATION % "a", '<{"id":"a","type":"next"}', '<{"id":"a","type":"complete"}'],
            [MUTATION % "b"],
            ['{"id": "b", "type": "next"}', '{"id": "b", "type": "complete"}'],
        ),
        (
            [">" + JOIN % (3, 3), '>["3","4","room","add",{}]', '<["3","3","room","phx_reply",{}]',
             '<["3","4","room","phx_reply",{}]', '<["3",null,"room","diff",{}]'],
            [JOIN % (4, 4), '["4","5","room","add",{}]'],
            ['["4", "4", "room", "phx_reply", {}]', '["4", "5", "room", "phx_reply", {}]',
             '["4", null, "room", "diff", {}]'],
        ),
    ],
    ids=["socket.io", "graphql-ws", "phoenix"],
)  # fmt: skip
def test_recorded_answers_get_the_ids_that_the_page_uses(recorded, sent, answers):
    url = "http://x.test/live"
    exchanges = [frame_exchange(OPENED, url, 1, "")] + [
        frame_exchange(FRAME if line[0] == ">" else RECEIVED, url, 1, line[1:]) for line in recorded
    ]
    conversation = Conversation(exchanges, range(len(exchanges)))
    writes = [Write.of(FRAME, url, {}, frame.encode()) for frame in sent]
    assert [said for w in writes for said in conversation.answer(w, lambda _: None)] == answers
