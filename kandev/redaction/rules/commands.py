"""Passwords that a program or a statement takes by position or under a name that does not give them away."""

from kandev.redaction.names import Kind
from kandev.redaction.rules.anchored import WORD_START, Rule, pattern_rule

_REST = r"(?:[^\n|;&\0]|(?<=\\)\n){0,240}?"
_ARGUMENT = r"""(?:'([^'\n]{1,200})'|\\?"([^"\n]{1,200}?)\\?"|(?!-)([^\s'"`]{1,200}))"""
_USER_AND_PASSWORD = (
    r"""(?:'[^\s:']{0,80}:([^'\n]{1,200})'|\\?"[^\s:"]{0,80}:([^"\n]{1,200}?)\\?"|"""
    r"""[^\s:'"]{0,80}:([^\s'"`]{1,200}))"""
)


def _after(programs: list[str], pattern: str) -> Rule:
    return pattern_rule("command-password", programs, WORD_START + pattern, Kind.PASSWORD)


RULES = [
    _after(["mysql", "mariadb", "7z", "unrar"], rf"\w+ (?:{_REST} )?-p{_ARGUMENT}"),
    pattern_rule(
        "command-password", [" -u "], rf" -u \S{{1,80}} -p (?![\d:]+\s){_ARGUMENT}", Kind.CREDENTIAL
    ),
    _after(["sshpass"], rf"sshpass +-p ?{_ARGUMENT}"),
    _after(["mongo"], rf"mongo(?:sh|dump|restore|export|import)? (?:{_REST} )?-p +{_ARGUMENT}"),
    _after(["login "], rf"login (?:{_REST} )?-p[ =]{_ARGUMENT}"),
    _after(["redis-cli", "valkey-cli"], rf"\w+-cli (?:{_REST} )?(?:-a|AUTH) +{_ARGUMENT}"),
    _after(["sqlcmd", "bcp ", "mosquitto_", "ipmitool", "zip "], rf"\w+ (?:{_REST} )?-P ?{_ARGUMENT}"),
    _after(["unzip "], rf"unzip (?:{_REST} )?-P ?{_ARGUMENT}"),
    _after(["ldap", "add-generic-password"], rf"[a-z-]{{6,20}} (?:{_REST} )?-w +{_ARGUMENT}"),
    _after(["openssl "], rf"openssl {_REST}(?:pass:| -k ){_ARGUMENT}"),
    _after(["ssh-keygen "], rf"ssh-keygen (?:{_REST} )?-[NP] +{_ARGUMENT}"),
    _after(
        ["htpasswd "], rf"htpasswd -\w{{0,4}}b\w{{0,4}} (?:\S{{1,200}} ){{1,4}}?{_ARGUMENT}(?=[ ]*[\n|>;&`])"
    ),
    _after(["rabbitmqctl "], rf"rabbitmqctl (?:add_user|change_password) \S{{1,80}} {_ARGUMENT}"),
    _after(["net user "], rf"net user \S{{1,80}} (?![/*]){_ARGUMENT}(?= /| *\n)"),
    _after(["snmp-server "], rf"snmp-server community {_ARGUMENT}"),
    _after(["smbclient "], rf"smbclient {_REST}-U ?[^\s%]{{1,80}}%{_ARGUMENT}"),
    _after(["sqlplus "], r"""sqlplus (?:-\w )?\w{1,40}/"?([^\s"]{1,200})(?="?@)"""),
    _after(
        ["curl ", "http ", "https "],
        rf"\w+ (?:{_REST} )?(?:-[a-zA-Z]{{0,3}}u|-a|--(?:proxy-)?user|--auth)[ =]?{_USER_AND_PASSWORD}",
    ),
    _after(["echo "], rf"echo {_USER_AND_PASSWORD} ?\| ?(?:sudo )?(?:chpasswd|base64)"),
    _after(
        ["echo ", "printf "],
        rf"\w+ (?:-n )?{_ARGUMENT} ?\| ?"
        rf"(?=sudo -S|{_REST}(?:-stdin|--with-token|secrets? (?:set|put|create)))",
    ),
    _after(["secret set "], rf"secret set {_REST} (?:-b|--body|--value)[ =]{_ARGUMENT}"),
    _after(
        ["identified "],
        rf"(?i:identified (?:with \w+ )?by (?:password )?)(?:(?<=BY )|(?=[\\'\"])){_ARGUMENT}",
    ),
    _after(["convertto-securestring "], rf"\S+ (?:-String |-AsPlainText ){{0,2}}(?![$-]){_ARGUMENT}"),
]
