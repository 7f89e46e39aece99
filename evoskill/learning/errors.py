"""Why learning gives up on a run."""

TEACH = "Show it once with `evoskill teach`"
SEE_TO_THAT = "See to that, and learn again."


class Unlearnable(Exception):
    """A run cannot be turned into a faithful skill."""

    def __init__(self, why: str, remedy: str = "", *, again: bool = False) -> None:
        super().__init__(why)
        self.why, self.remedy = why, remedy
        self.again = again
        """The cause will pass, so the next `learn` should try anew."""


class Refused(Unlearnable):
    """The compiler will not vouch for what a passing run did. The run leaves a draft."""
