"""Public addresses and SSH logins go. ⟦…⟧ marks each one."""

import re

import pytest

from benchmarks.corpora.first import packagings
from benchmarks.redaction_recall import redact

ADDRESSES = """
It came from ⟦93.184.216.34⟧.
⟦203.0.113.7⟧ - - [10/Oct/2024:13:55:36 +0000] "GET / HTTP/1.1"
http://⟦52.14.9.200⟧:8080/health and ⟦52.14.9.0⟧/24
X-Forwarded-For: ⟦81.2.69.142⟧, 10.0.0.1, ⟦172.32.0.1⟧
Try ⟦8.8.8.8⟧ or ⟦1.1.1.1⟧
ping ⟦4.2.2.1⟧
It was sent from ⟦4.2.2.1⟧
curl -v ⟦81.2.69.142⟧
{"clientIp": "⟦5.9.10.11⟧", "version": "5.9.110.11"}
ip.addr==⟦81.2.69.142⟧
version 2 runs on ⟦81.2.69.142⟧
⟦81.2.69.142⟧-⟦81.2.69.150⟧
IP ⟦81.2.69.142⟧.443 > 10.0.0.2.51234: Flags [S]
example.org/⟦81.2.69.142⟧:443
服务器是⟦47.96.1.20⟧。
::ffff:⟦81.2.69.142⟧
⟦2606:4700:4700::1111⟧: timed out
http://[⟦2001:db8::1⟧]:8080/
inet6 addr:⟦2a00:1450:4009:81f::200e⟧/64
from ⟦2001:0DB8:85A3:0000:0000:8A2E:0370:7334⟧:443.
"""
LOGINS = r"""
ssh ⟦kim@build01⟧
ssh -p 2222 -i ~/.ssh/id ⟦kim@web.example.com⟧ uptime
Run `ssh ⟦root@81.2.69.142⟧`, then wait.
ssh ⟦kim@2001:db8::1⟧
ssh -J ⟦ann@gate⟧,⟦bo@inner⟧:22 ⟦kim.lee@db-1⟧
scp 'a file, v2.txt' ⟦kim@nas⟧:b
scp -r . ⟦kim@nas⟧:/srv/www
scp a.txt "⟦kim@[2001:db8::1]⟧:b.txt"
rsync -az -e "ssh -p 22" src/ ⟦deploy@web⟧:app/
cd x && /usr/bin/sftp ⟦kim@files⟧
ssh-copy-id ⟦pi@raspberrypi.local⟧
ssh ⟦kim@corp@gate⟧
ssh://⟦kim@build01⟧:2222/repo.git
git clone ⟦kim@nas⟧:repo.git
sftp://⟦kim@files⟧/in
ProxyJump ⟦kim@gate⟧
⟦kim@build01⟧: Permission denied (publickey).
subprocess.run(['ssh', '-v', '⟦kim@build01⟧'])
{"argv": ["sudo", "ssh", "-v", "⟦kim@build01⟧", "ls"]}
{"command": "ssh", "args": ["-v", "⟦kim@build01⟧"]}
"""
USERS = """
ssh ⟦kim⟧@192.168.1.20
scp a ⟦kim⟧@localhost:b
ssh -p 22 -l ⟦kim⟧ build01
"""
HARMLESS = """
127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.9 172.31.255.1 192.168.0.1 169.254.1.1 100.64.0.7
netmask 255.255.255.0, group 224.0.0.251
::1 fe80::1ff:fe23:4567:890a%eth0 fd12:3456:789a:1::1 ff02:0:0:0:0:0:0:1
version 4.18.120.3, v81.2.69.142, Version=16.0.110.5
upgraded from 23.1.44.7 to 23.1.45.0
<AssemblyVersion>2.45.100.1</AssemblyVersion>
{"appVersion": "81.2.69.142"}
opencv-python==4.10.0.84 and types-requests 2.31.0.6
Chrome/120.0.0.0 Safari/537.36 Edg/120.0.221.91
netty-4.1.100.1.Final, lib-2.40.1.7.jar
SQL Server 15.0.2.5
See 3.2.1.4, and OID 1.3.6.1.4.1.311
999.1.2.3 and 1.2.3.4.5
00:1a:2b:3c:4d:5e at 10/Oct/2024:13:55:36, face:b00c::add, rows[100:200::2]
ssh -T git@github.com
git clone git@github.com:acme/shop.git
ssh $USER@$HOST
ssh -c aes128-gcm@openssh.com build01 npm i left-pad@1.3.0
ssh build01; echo a@b
"""


@pytest.mark.parametrize(
    ("kind", "marked"),
    [
        (kind, line)
        for kind, block in {"ip-address": ADDRESSES, "ssh-login": LOGINS, "username": USERS}.items()
        for line in [*block.strip().splitlines()]
    ],
)
def test_it_goes_and_the_rest_stays(kind, marked):
    text, values = re.sub("[⟦⟧]", "", marked), re.findall("⟦(.*?)⟧", marked)

    assert redact(text) == re.sub("⟦.*?⟧", f"[REDACTED:{kind}]", marked)
    for packed in packagings(text).values():
        assert not any(value in redact(packed) for value in values)


@pytest.mark.parametrize("text", HARMLESS.strip().splitlines())
def test_local_addresses_versions_and_shared_logins_stay(text):
    for packed in packagings(text).values():
        assert redact(packed) == packed


def test_a_command_goes_on_over_lines_and_ends_with_its_sentence():
    assert redact("scp -r \\\n  dist \\\n  kim@web:app") == (
        "scp -r \\\n  dist \\\n  [REDACTED:ssh-login]:app"
    )
    assert redact("If ssh fails, mail kim@example.com") == "If ssh fails, mail [REDACTED:email]"
