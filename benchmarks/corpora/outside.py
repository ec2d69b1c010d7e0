"""Planted values whose forms other projects chose: Kingfisher's rules and Faker's providers."""

import random
import re
import warnings
from collections.abc import Iterator

from faker import Faker
from kingfisher_sdk import Rules, Scanner
from rstr.xeger import Xeger

from benchmarks.corpora.first import SURROUNDINGS, Case

LOCALES = ["en_GB", "de_DE", "fr_FR", "es_ES", "it_IT", "nl_NL", "pt_BR", "pl_PL"]


def vendor_keys(seed: int) -> Iterator[Case]:
    """For each rule, a string drawn from its pattern that Kingfisher itself reports."""
    rules = Rules(confidence="low")
    scanner, draw = Scanner(rules), Xeger(random.Random(seed))
    for rule in rules.metadata():
        pattern = rules.detail(rule["id"])["detection_regex"].replace("(?i)", "")
        for _ in range(20 if rule["visible"] else 0):
            try:
                with warnings.catch_warnings(action="ignore"):
                    text = draw.xeger(pattern.replace(r"\z", "$"))
            except (re.error, KeyError, ValueError):  # a pattern that rstr cannot draw from
                break
            found = [f.secret for f in scanner.scan(text) if f.rule_id == rule["id"]]
            if found and re.fullmatch(r"[!-~]+", secret := found[0]):
                vendor = re.split("[./-]", rule["id"].replace("secrets/", ""))[1].upper()
                yield Case("keys, named", f"{vendor}_API_KEY={secret}", secret)
                if any(f.rule_id == rule["id"] for f in scanner.scan(secret)):
                    yield Case("keys, bare", f"It fails with {secret}.", secret)
                break


def addresses(seed: int, rounds: int = 200) -> Iterator[Case]:
    """Public and private IP addresses, and logins, with nothing beside them that says so."""
    Faker.seed(seed)
    choose, fake = random.Random(seed).choice, Faker("en_US")
    for _ in range(rounds):
        in_use = f"{choose(['2001', '2600', '2a02'])}:{fake.ipv6().partition(':')[2]}"
        for value in (fake.ipv4_public(), in_use):
            yield Case("IP address", choose(SURROUNDINGS).replace("«»", value), value)
        login = f"{fake.user_name()}@{fake.hostname(choose([0, 1]))}"
        command = choose(["ssh {}", "scp a.txt {}:", "rsync -a . {}:app", "sftp -P 22 {}"])
        yield Case("login", command.format(login), login)
        yield Case("look-alikes", choose(SURROUNDINGS).replace("«»", fake.ipv4_private()), None)


def people(seed: int, rounds: int = 200) -> Iterator[Case]:
    Faker.seed(seed)
    choose = random.Random(seed).choice
    american, chinese, others = Faker("en_US"), Faker("zh_CN"), [Faker(code) for code in LOCALES]
    for _ in range(rounds):
        other = choose(others)
        abroad = next(n for n in iter(lambda: choose(others).phone_number(), "") if n[0] == "+")
        for group, value in {
            "email": choose([other, chinese]).free_email(),
            "US phone": american.phone_number(),
            "CN phone": chinese.phone_number(),
            "other phone": abroad,
            "card": american.credit_card_number(),
            "iban": other.iban(),
        }.items():
            yield Case(group, choose(SURROUNDINGS).replace("«»", value), value)
        password = american.password(length=choose([8, 12, 20]))
        place = choose(["DB_PASSWORD={}", "password: '{}'", "My password is {}", "密码是{}。"])
        yield Case("password", place.format(password), password)
        harmless = (american.sha1, american.uuid4, american.iso8601, american.user_agent)
        harmless += (american.ipv4_private, american.isbn13, american.ean13, american.file_path)
        yield Case("look-alikes", choose(SURROUNDINGS).replace("«»", choose(harmless)()), None)
