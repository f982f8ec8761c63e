"""The locals in a run file, which lies in the project until knockon takes it in."""

from plugged import left, plug, run_pytest, written_failures

# Each secret is put together, so that only its value can give it away.
SECRETS = r"""
import base64, dataclasses, os, pytest

ADMIN_PASSWORD = "zq" + "3global"

@dataclasses.dataclass
class User:
    name: str
    password: str

@pytest.fixture
def api_key():
    return "zq" + "1fixture"

def connect(password, address):
    raise ValueError(f"refused {address}")

def test_argument(api_key):
    assert api_key == "other"

def test_message_and_other_locals():
    password = "zq" + "2back\\slash'é"
    connect(password, "db/" + password)

def test_shortened():
    token = "zq" + "3start" + "-" * 300 + "endzq" + "4"
    assert token == "other"

def test_nested():
    user = User("u", "zq" + "5field")
    settings = {"db": {"PASSWORD": b"zq" + b"6bytes"}, "headers": [("Cookie", "zq" + "7pair")]}
    assert (user, settings) is None

def test_cause():
    try:
        connect("zq" + "8cause", "db")
    except ValueError as error:
        raise OSError("wrapped") from error

def test_shapes():
    address, text = "db://me:zq" + "9url@host", "ghp_zq" + "0" * 30
    known = os.environ["SHOP_TOKEN"] + ADMIN_PASSWORD
    encoded = base64.b64encode(ADMIN_PASSWORD.encode())
    raise ValueError(address, text, "secret=zq" + "1named", known)
"""


def test_no_secret_is_written(project):
    plug(project, {"test_a.py": SECRETS})
    done = run_pytest(project, "--showlocals", status=1, env={"SHOP_TOKEN": "zq2environment"})
    secrets = [f"zq{digit}" for digit in range(10)]
    assert all(secret in done.stdout for secret in secrets)
    assert len(written_failures(project)) == 6
    text = left(project)[0].read_text(encoding="utf-8")
    assert [secret for secret in secrets if secret in text] == []
    assert "enEzZ2xvYmFs" in done.stdout
    assert "enEzZ2xvYmFs" not in text
    assert "refused db/[redacted]" in text


def test_a_word_under_a_secret_name_is_not_wiped_from_code(project):
    source = """
import collections
Token = collections.namedtuple("Token", "kind text")

def parse(token):
    return {"NAME": "return"}[token.kind + " " + token.text]

def test_parser():
    parse(Token("NAME", "return"))

def test_password():
    postgres = password = "post" + "gres"
    raise ValueError(postgres, "for postgres")

def test_credential():
    api_token = "sword" + "fish"
    raise ValueError(api_token)
"""
    plug(project, {"test_a.py": source})
    run_pytest(project, status=1)
    parser, password, credential = written_failures(project)
    assert parser["message"] == "KeyError: 'NAME return'"
    assert 'return {"NAME": "return"}[' in parser["traceback"]
    assert password["message"] == "ValueError: ('[redacted]', 'for [redacted]')"
    assert 'raise ValueError(postgres, "for [redacted]")' in password["traceback"]
    assert credential["message"] == "ValueError: [redacted]"


def test_locals_are_capped_and_none_of_their_code_runs(project):
    source = """
import decimal, os

class Hostile:
    def __init__(self): self.size = 3
    def __repr__(self): os._exit(9)
    def __getattr__(self, name): os._exit(9)

class Slotted:
    __slots__ = ("kept", "unset")

def test_a():
    hostile, slotted, price, loop = Hostile(), Slotted(), decimal.Decimal("1.5"), []
    slotted.kept = {"a": (1,)}
    loop.append(loop)
    text, many, huge, odd = "x" * 10**7, list(range(10**6)), 10**9000, "\\udc80"
    raise ValueError
"""
    plug(project, {"test_a.py": source})
    run_pytest(project, status=1)
    [failure] = written_failures(project)
    assert failure["frames"][-1]["locals"] == {
        "hostile": "Hostile(size=3)",
        "slotted": "Slotted(kept={'a': (1,)})",
        "price": "Decimal('1.5')",
        "loop": "[[[<list>]]]",
        "text": "'" + "x" * 239 + "…",
        "many": "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, …]",
        "huge": "<int>",
        "odd": r"'\udc80'",
    }
