"""Uses the generated client as a company would. Its input is JSON on standard input."""

import json
import sys

from vxp_client import AuthenticatedClient, models
from vxp_client.api.relationships import relationships
from vxp_client.api.requests import cancel, outbox, outbox_record, send
from vxp_client.api.running import export_customer

OPEN_MODELS = (models.Evidence, models.ConversationEvent)

given = json.load(sys.stdin)
client = AuthenticatedClient(
    given["url"], given["key"], raise_on_unexpected_status=True, httpx_args={"trust_env": False}
)


def require_whole(value):
    """A model keeps a member that it does not know, and a union falls back on a plain dict."""
    if isinstance(value, list):
        for item in value:
            require_whole(item)
    assert not isinstance(value, dict), value
    names = [field.name for field in getattr(value, "__attrs_attrs__", [])]
    if names == ["additional_properties"] or isinstance(value, OPEN_MODELS):
        return
    assert not getattr(value, "additional_properties", None), value
    for name in names:
        if name not in ["additional_properties", "precondition"]:
            require_whole(getattr(value, name))


def use_requests():
    customer = given["customer"]
    request = models.NewRequest(
        action=given["action"],
        target=models.Target(id="loan-1", customer_id=customer),
        summary="¿Lo conservas?",
    )
    sent = send.sync(customer, client=client, body=request, idempotency_key="from-python")
    read = outbox_record.sync(sent.outbox_id, client=client)
    (relationship,) = relationships.sync(customer, client=client).relationships
    page = outbox.sync(relationship.relationship_id, client=client, limit=1)
    require_whole([sent, read, relationship, page])
    return {
        "delivery": sent.delivery.value,
        "summary": read.content.summary,
        "newest_is_sent": page.outbox[0].outbox_id == sent.outbox_id,
        "cancelled": cancel.sync(sent.outbox_id, client=client).question.state.value,
        "refusal": outbox_record.sync("unknown", client=client).error,
    }


def exported_types(customer):
    page = export_customer.sync(customer, client=client, limit=2)
    while True:
        require_whole(page)
        yield from (record.type_.value for record in page.records)
        if page.next_ is None:
            return
        page = export_customer.sync(customer, client=client, limit=2, cursor=page.next_)


def parsed_type(post):
    parsed = getattr(models, post["model"]).from_dict(json.loads(post["text"]))
    require_whole(parsed)
    return parsed.type_.value


exported = {kind for customer in given["exported"] for kind in exported_types(customer)}
posts = {parsed_type(post) for post in given["posts"]}
json.dump({"requests": use_requests(), "exported": sorted(exported), "posts": sorted(posts)}, sys.stdout)
