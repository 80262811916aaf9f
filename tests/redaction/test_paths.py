import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/home/ann/shop/src/x.ts:3", "src/x.ts:3"),
        ("cd /home/ann/shop && ls /home/ann/shop/", "cd . && ls ./"),
        ('{"cwd": "/home/ann/shop"}', '{"cwd": "."}'),
        ("It is in /home/ann/shop.", "It is in .."),
        ("file:///home/ann/shop/index.html", "index.html"),
        ("\\/home\\/ann\\/shop\\/a.py", "a.py"),
        ("/home/ann/shop\\n/home/ann/shop/.git", ".\\n.git"),
        ("?file=%2Fhome%2Fann%2Fshop%2Fa.py", "?file=a.py"),
        ("/@fs/home/ann/shop/src/x.ts", "/@fs/src/x.ts"),
        ("--- a/home/ann/shop/x.ts", "--- a/x.ts"),
        ("/home/ann/shop2/x /home/ann/shop-old /home/ann/shop.bak", "~/shop2/x ~/shop-old ~/shop.bak"),
        ("/home/ann/shop/.trees/fix/a.py", "a.py"),
        ("/home/ann /home/anna", "~ /home/anna"),
        ("/srv/my\\ café/a file:///srv/my%20caf%C3%A9/b", "a b"),
        ("C:\\work\\app\\main.py C:\\\\work\\\\app\\\\src", "main.py src"),
    ],
)
def test_local_paths_are_shortened(redactor, text, expected):
    roots = ["/home/ann/shop/", "/home/ann/shop/.trees/fix", "/srv/my café", "C:\\work\\app"]
    result = redactor(roots=roots, home="/home/ann").redact(text)
    assert result.text == expected
    assert {finding.rule for finding in result.findings} == {"abs-path"}


def test_the_top_folder_is_no_root(redactor):
    assert not redactor(roots=["/", ""], home="/").redact("/usr/bin a / b").findings


def test_a_phrase_inside_a_root_goes_with_it(redactor):
    assert redactor(roots=["/srv/acme"], phrases=["acme"]).redact("/srv/acme/acme.py").text == "[redacted].py"


def test_a_secret_that_overlaps_a_root_takes_it_along(redactor):
    assert (
        redactor(roots=["/srv/shop"], known=["shop/river"]).redact("/srv/shop/river!").text == "[redacted]!"
    )
