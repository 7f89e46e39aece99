"""An agent that picks controls from the list of elements, as agents that read the DOM do."""


def by_label(episode):
    """Each of the task's steps is a label to click. It does not ask what lies over the control."""
    for label in episode.task.steps:
        controls = [e for e in episode.observe().elements if e.is_control and e.name == label]
        if not controls:
            episode.finish(False, reason=f"There is no {label}.")
            return
        x, y = controls[0].box.centre
        episode.act({"kind": "click", "x": x, "y": y, "intent": label})
