"""The seat between browser-use's model and its browser."""

from importlib.resources import files
from typing import Any

from browser_use import ActionResult
from browser_use.browser.events import SwitchTabEvent

from evoskill.agents.browser_use.translate import translate
from evoskill.model.action import ActResult
from evoskill.model.trajectory import Usage
from evoskill.runtime.driver import DriverAccess
from evoskill.runtime.episode import AsyncEpisode
from evoskill.surfaces import awaiting
from evoskill.surfaces.browser import bridge
from evoskill.surfaces.browser.pages import target_id


class Guard:
    """Inputs become `episode.act`; whatever only reads, or is the user's own, stays as it is."""

    def __init__(self, episode: AsyncEpisode, agent: Any) -> None:
        self._episode, self._agent, self._browser = episode, agent, agent.browser_session
        self._driver = DriverAccess(episode)
        self._others = [page for page in episode.page.context.pages if page != episode.page]
        self._targets: dict[Any, str] = {}
        self._spent = Usage()
        self._unguarded = agent.tools.act
        # The user's `tools` may serve other runs, so only a copy is changed.
        agent.tools = object.__new__(type(tools := agent.tools))
        vars(agent.tools).update(vars(tools), act=self._act)

    async def before_step(self, agent: Any) -> None:
        if agent.state.n_steps == 1:
            await self._lead()
        await self._follow()
        await self._episode.observe()
        self._driver.enforce_limits()  # a model that only reads never meets the caps in `act`
        if self._episode.stopped:
            agent.stop()
        elif hints := self._episode.hints:
            hint = ActionResult(extracted_content=hints, include_extracted_content_only_once=True)
            agent.state.last_result = [*(agent.state.last_result or []), hint]

    async def after_step(self, agent: Any) -> None:
        total, spent = await agent.token_cost_service.get_usage_summary(), self._spent
        self._spent = Usage(
            input_tokens=total.total_prompt_tokens,
            output_tokens=total.total_completion_tokens,
            cost=total.total_cost,
        )
        self._episode.spend(
            self._spent.input_tokens - spent.input_tokens,
            self._spent.output_tokens - spent.output_tokens,
            self._spent.cost - spent.cost,
        )
        if self._episode.stopped:
            agent.stop()

    async def _act(self, action: Any, **context: Any) -> Any:
        if self._episode.stopped:
            return ActionResult(error=self._episode.stopped)
        chosen: dict[str, dict[str, Any]] = action.model_dump(exclude_unset=True, exclude_none=True)
        name, params = next(iter(chosen.items()), ("", {}))
        if name == "upload_file" and params["path"] not in self._uploadable(context):
            return ActionResult(error=f"{params['path']} is not in available_file_paths.")
        actions = translate(name, params)
        if actions and "index" in params:
            node = await self._browser.get_element_by_index(params["index"])
            ref = node and await self._ref_of(node)
            if name == "click" and node and node.tag_name == "select":
                actions = []  # browser-use answers that with the list of options
            elif ref:
                actions[0]["ref"] = ref
            else:
                actions = []
        elif actions and name == "click":
            actions[0] |= self._point(params["coordinate_x"], params["coordinate_y"])
        if not actions:
            # Only `episode.act` fills in a secret, since it checks where the secret is going.
            return await self._unguarded(action, **context | {"sensitive_data": None})
        return await self._through_guards(actions)

    async def _through_guards(self, actions: list[dict[str, Any]]) -> Any:
        await self._follow()
        output = self._agent.state.last_model_output
        intent = (output and output.next_goal) or ""
        result = ActResult(status="done")
        for action in actions:
            result = await self._episode.act(action | {"intent": intent})
            if result.status != "done":
                break
        if not result.stop:
            await self._lead()
        # An error ends the batch, whose other actions were planned for another outcome.
        error = None if result.status == "done" else f"The action was {result.status}."
        return ActionResult(long_term_memory=str(result), error=error)

    def _uploadable(self, context: dict[str, Any]) -> list[str]:
        """Over CDP, browser-use itself would upload any file that the model names."""
        return [*(context.get("available_file_paths") or []), *self._browser.downloaded_files]

    def _point(self, x: float, y: float) -> dict[str, float]:
        shown, real = self._browser.llm_screenshot_size, self._browser._original_viewport_size
        if shown and real:
            x, y = x * real[0] / shown[0], y * real[1] / shown[1]
        return {"x": x, "y": y}

    async def _ref_of(self, node: Any) -> str | None:
        session = await self._browser.cdp_client_for_node(node)
        send, where = session.cdp_client.send, session.session_id
        found = await send.DOM.resolveNode({"backendNodeId": node.backend_node_id}, where)
        call = {
            "objectId": found["object"]["objectId"],
            "functionDeclaration": (files(__package__) / "element.js").read_text(encoding="utf-8"),
            "returnByValue": True,
        }
        ref: str | None = (await send.Runtime.callFunctionOn(call, where))["result"].get("value")
        return ref

    async def _tabs(self) -> list[str]:
        """The CDP names of the run's tabs, in the order in which `act` counts them."""
        pages = [page for page in self._episode.page.context.pages if page not in self._others]
        for page in pages:
            if page not in self._targets:
                self._targets[page] = await awaiting.run_sync(target_id, bridge.wrap(page))
        return [self._targets[page] for page in pages]

    async def _active_tab(self) -> int:
        return (await awaiting.run_sync(self._driver.peek)).tab

    async def _follow(self) -> None:
        """Go to the tab that browser-use is looking at."""
        tabs, focus = await self._tabs(), self._browser.agent_focus_target_id
        if len(tabs) > 1 and focus in tabs and tabs.index(focus) != await self._active_tab():
            await self._episode.act({"kind": "switch_tab", "tab": tabs.index(focus)})

    async def _lead(self) -> None:
        """Take browser-use to the tab that the run is in, such as one that a click has opened."""
        tabs = await self._tabs()
        active = tabs[await self._active_tab() if len(tabs) > 1 else 0]
        if active != self._browser.agent_focus_target_id:
            await self._browser.event_bus.dispatch(SwitchTabEvent(target_id=active))
