import pytest
from hypothesis import given
from hypothesis import strategies as st

from kandev.feedback import locations
from tests.support import captures


@pytest.mark.parametrize(
    ("captured", "stored"),
    [
        ("/cart?page=2&sort=price#reviews", "/cart?page=2&sort=price"),
        ("/caf%C3%A9?q=a%20b", "/café?q=a b"),
        ("/a%3Fb%23c?q=x%26y", "/a%3Fb%23c?q=x%26y"),
        ("http://me:pw@localhost:3000/cart", "/cart"),
        ("", "/"),
        (
            "/cb?code=abc&access_token=abc&apiKey=abc",
            "/cb?code=[masked]&access_token=[masked]&apiKey=[masked]",
        ),
        ("/in?%74oken=abc&X-Amz-Signature=abc", "/in?token=[masked]&X-Amz-Signature=[masked]"),
        ("/in?next=%2Freset%3Ftoken%3Dabc", "/in?next=[masked]"),
        (
            "/s?author=ann&keyword=tea&zipcode=12345&design=a",
            "/s?author=ann&keyword=tea&zipcode=12345&design=a",
        ),
        ("/nul%00", "/nul\ufffd"),
    ],
)
def test_a_route_is_decoded_and_holds_no_fragment_or_credentials(captured, stored):
    assert locations.page_route(captured) == stored


@given(st.text(st.sampled_from("/?&=#%23567Fatoken "), max_size=30))
def test_a_stored_route_never_has_a_fragment(route):
    assert "#" not in locations.page_route(route)


@pytest.mark.parametrize(
    ("fragment", "stored"),
    [("#/cart?token=abc", "#/cart"), ("#!/a", "#!/a"), ("#access_token=abc", None), (None, None)],
)
def test_only_a_routing_fragment_is_kept(fragment, stored):
    assert locations.hash_route(fragment) == stored


def test_a_stored_item_has_clean_locations(task):
    item = task.add(
        captures.element(page_route="/?token=abc#/cart?x=1", source_label="http://me:pw@localhost:1/?k=v")
    )
    assert (item["page_route"], item["page_hash_route"]) == ("/?token=[masked]", "#/cart")
    assert item["source_label"] == "http://localhost:1/"
