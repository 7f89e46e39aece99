"""XML bodies: SOAP, XML-RPC and plain documents."""

from collections import Counter
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, ParseError, fromstring

from evoskill.model.requests.body import INSIDE, TEXT, Fields, collect, join, under, within
from evoskill.model.requests.call import Call, Format, Request
from evoskill.model.requests.result import Result, complaint_of, judge

_SOAP_BODY, _METHOD = f"{TEXT}{INSIDE}Envelope.Body", f"{TEXT}{INSIDE}methodCall.methodName"


class XmlCalls(Format):
    """The operation is the element in the SOAP body, the method's name, or the root element."""

    headers = ("soapaction",)

    def unpack(self, text: str, content_type: str) -> dict[str, str] | None:
        # Entities are declared in a DOCTYPE, and no call needs one.
        if not text.lstrip().startswith("<") or "<!DOCTYPE" in text.upper():
            return None
        if content_type and "xml" not in content_type:
            return None
        try:
            root = fromstring(text.strip().encode(errors="replace"))
            return collect(_flatten(root, _local(root.tag)))
        except (ParseError, RecursionError, ValueError, LookupError):
            return None

    def calls(self, request: Request) -> list[Call] | None:
        fields = request.fields
        document = under(fields, TEXT)
        if not document.pop("", "").lstrip().startswith("<") or not document:
            return None
        if body := under(fields, _SOAP_BODY):
            action = request.headers.get("soapaction", "").strip('"').rpartition("/")[2]
            names = dict.fromkeys([*(name.partition(".")[0] for name in body), action])
            return [Call(" ".join(filter(None, names)), within(fields, _SOAP_BODY))]
        operation = fields.get(_METHOD) or next(iter(document)).partition(".")[0]
        return [Call(operation, {k: v for k, v in fields.items() if k not in (TEXT, _METHOD)})]

    def results(self, calls: Sequence[Call], reply: Fields, sent: Fields) -> list[Result]:
        if fault := under(reply, "Envelope.Body.Fault") or under(reply, "methodResponse.fault"):
            return [Result("refused", complaint_of(fault))]
        return [judge(reply, sent)]


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _flatten(element: Element, path: str) -> Iterator[tuple[str, str]]:
    text = (element.text or "").strip()
    if text or not (len(element) or element.attrib):
        yield path, text
    yield from ((join(path, _local(name)), value) for name, value in element.attrib.items())
    seen = Counter[str]()
    for child in element:
        name = _local(child.tag)
        yield from _flatten(child, join(path, f"{name}.{seen[name]}" if seen[name] else name))
        seen[name] += 1
