"""What must hold with the stand-in and with the real model. «» marks a name, and ‹› an address."""

import re

GOES = [
    "Please ask «Maria Kowalski» whether it has come.",
    "hi, this is «maria okafor» from the night shift",
    "Sign it as «Ann B. O'Neil», please.",
    "That was «Maria»'s idea, and «Dr. Brightwater» agreed.",
    "My name is «Tuesday», like the day.",
    "«José Kowalski» and «Jose\u0301 Okafor» called.",
    "Ask «Ma\u200bria\u00a0Kowalski» about it.",
    "«Claude Okafor» asked Claude for a summary.",
    "Both **«Ann Lee»** and _«Maria Okafor»_ met «Maria Kowalski»(CEO) today.",
    "for «Maria Kowalski», see notes.txt",
    "Note(urgent): please ask «Maria» about the order",
    "Thanks to @«MariaOkafor92» and @«ann_lee», but not @support or @max.cache.",
    "Last name: «Featherstone»",
    'customer = find("«Maria Kowalski»")  # reported by «Ann Lee»',
    'Cut off: {"text": "Thanks,\\n«Maria Kowalski»\\nSent fr',
    "我叫«王小明»，住在‹北京市朝阳区建国路88号›。",
    "Send it to ‹221B Baker Street, London NW1 6XE› by Friday.",
    "i live at ‹42 elm st apt 3, springfield, il 62704› and nothing came",
    "Ship to:\n«Ann Lee»\n‹1600 N. Oak Ave.\nSuite 200\nBoston, MA 02110›\n\nThanks!",
    "It is at ‹Hauptstraße 12, 10115 Berlin› now.",
    "Write to ‹12 rue de la Paix, 75002 Paris› instead.",
    "Try ‹P.O. Box 118, Boston, MA 02110› instead.",
    "We are on ‹the corner of Maple Street and 5th Avenue› today.",
    "we were at ‹3000 scott plantation s mobile al 36695› then",
    "Come to ‹2820 N. Greenview Unit 4-B› at noon.",
    "My address is ‹14 Larkfield›.",
    "It went to ‹88 Quillon Apt. 4› again.",
]

STAYS = [
    "We flew from London to Paris, and on to Berlin.",
    "Claude wrote a Django app, and I rewrote it in Julia.",
    "We moved to Python 3, and it is at 100 Percent of the quota.",
    "It is 2 miles down the road, and takes 10 minutes by car.",
    "The show is on March 2, 2007, in Boston.",
    "We found 12 bad user rows in 40404 runs.",
    "Buy 2 Hard Drive enclosures.",
    "Run the test suite 3 times, then see PR 12345.",
    "from django.db import models\nparser = Parser(max=3)\nreturn max(ann, lee)",
    "Call maria_client.fetch() or getMaria(), in /srv/maria/lee.py, with --max 3.",
    "See https://example.org/maria/kowalski for more.",
    "The IP address is 10.0.0.7 and the memory address is 4096.",
    "Already gone: [REDACTED:name] at [REDACTED:address].",
    "",
]


def written(case):
    return re.sub("[«»‹›]", "", case)


def redacted(case):
    return re.sub("‹[^›]*›", "[REDACTED:address]", re.sub("«[^»]*»", "[REDACTED:name]", case))
