"""A third corpus, of awkward cases, written to find gaps. ⟦…⟧ marks the value that must vanish."""

PLANTED = {}

PLANTED["key shapes"] = r"""
key=⟦sk-«a48»⟧&model=gpt
密钥⟦sk-ant-api03-«w95»⟧。
OPENAI:⟦sk-proj-«w48»⟧...
"⟦ghp_«a36»⟧"/"x"
https://x.io/?k=⟦AIza«w35»⟧#top
Bearer%20⟦sk-«a40»⟧
**⟦glpat-«w20»⟧**
_⟦hf_«a34»⟧_
<code>⟦xoxb-«d11»-«d11»-«a24»⟧</code>
“⟦npm_«a36»⟧”
（⟦AKIA«u16»⟧）
a,b,⟦SG.«w22».«w43»⟧,c
⟦sk-«a20»T3BlbkFJ«a20»⟧	active
access key AKIA«u16»/⟦«b40»⟧
⟦sk-«w30»⟧!
⟦pypi-«a60»⟧ is the upload one
⟦sk-«l24»⟧?
⟦ms-«uuid»⟧ is what ModelScope gave me
⟦app-«a24»⟧ from Dify
"""

PLANTED["config"] = r"""
DB_PASSWORD = ⟦«password»⟧
db.pass=⟦«plain»⟧
password:⟦«plain»⟧
PASSWORD	⟦«plain»⟧
password: ⟦«phrase»⟧
DB_PASSWORD="⟦«phrase»⟧"
DB_PASSWORD=⟦«word»⟧
password: ⟦«word»⟧
password = "⟦«word»⟧"
{"password": "⟦«word»⟧"}
password = ⟦«word»⟧
{'passwd': '⟦«a4»"«a6»⟧'}
{"password": "⟦«a5»\"«a8»⟧"}
password: '⟦«a4»''«a8»⟧'
PASSWORD=⟦$«a3»7«a8»⟧
PASSWORD=⟦«a4»(«d2»«a6»)⟧
PASSWORD='⟦{«a3»9«a6»!⟧'
PASSWORD=⟦«a3»;«d2»«a8»⟧
password: "⟦Secret.Pass«d3»⟧"
password: "⟦the eagle has landed «d2»⟧"
DB_PASSWORD=⟦my_super_secret_pw⟧
password="⟦P@ssw0rd«d2»⟧"
password: ⟦пароль«d4»⟧
password=⟦«a3»/«a4»+«a5»==⟧
SECRET_KEY=⟦correct-horse-battery-staple⟧
JWT_SIGNING_KEY: ⟦«token»⟧
GITHUB_PAT=⟦«token»⟧
SESSION_SALT=⟦«a32»⟧
AUTH0_CLIENT_SECRET:⟦«token»⟧
DATABASE_PASSWORD_PROD=⟦«password»⟧
PASSWORD_DB=⟦«password»⟧
TOKEN_GITHUB=⟦«h40»⟧
API_KEY_OPENWEATHER=⟦«h32»⟧
apikey ⟦«token»⟧
api-key:⟦«h32»⟧
MNEMONIC="⟦«phrase» «phrase» «phrase»⟧"
PRIVATE_KEY=⟦0x«h64»⟧
password: >-⏎  ⟦«password»⟧
variable "db_password" {⏎  default = "⟦«password»⟧"⏎}
<key>Password</key>⏎<string>⟦«plain»⟧</string>
<input type="password" value="⟦«plain»⟧">
:password => "⟦«password»⟧"
(setq api-key "⟦«token»⟧")
{&quot;password&quot;:&quot;⟦«plain»⟧&quot;}
%7B%22password%22%3A%22⟦«plain»⟧%22%7D
next=%2Fcb%3Faccess_token%3D⟦«token»⟧%26x%3D1
Uid=sa;Pwd={⟦«a4»;«d2»«a6»⟧};
bindpw ⟦«plain»⟧
snmp-server community ⟦«plain»⟧ RO
username admin privilege 15 secret 0 ⟦«plain»⟧
passwort: ⟦«plain»⟧
contraseña: ⟦«plain»⟧
パスワード：⟦«plain»⟧
{"密码": "⟦«plain»⟧"}
{"credentials": {"user": "kim", "pass": "⟦«word»⟧"}}
"""

PLANTED["URLs and headers"] = r"""
mysql://root:⟦«a4»@«d2»«a6»⟧@10.0.0.1/db
postgres://u:⟦«a4»/«d2»«a6»⟧@db/x
ftp://kim:⟦«word»⟧@files.corp
https://kim%40corp.com:⟦«plain»⟧@jira.corp
redis://default:⟦«d8»⟧@cache:6379
kim:⟦«plain»⟧@proxy.corp.net:8080
wss://rt.io/socket?auth=⟦«token»⟧
https://a.io/v1?api-key=⟦«token»⟧
https://a.io/v1?user=kim&pwd=⟦«d6»⟧
https://a.io/v1?access_key=⟦«h32»⟧
https://mainnet.infura.io/v3/⟦«h32»⟧
Authorization: ⟦«token»⟧
AUTHORIZATION: bearer ⟦«token»⟧
Authorization: DeepL-Auth-Key ⟦«uuid»⟧:fx
Authorization: Zoho-oauthtoken ⟦1000.«h32».«h32»⟧
Authorization: Token token=⟦«a20»⟧
Authorization: AWS4-HMAC-SHA256 Credential=x/2025, SignedHeaders=host, Signature=⟦«h64»⟧
X-CSRF-Token: ⟦«token»⟧
X-Auth-Key: ⟦«h37»⟧
X-Session-Id: 7⏎X-Auth: ⟦«token»⟧
[(b'authorization', b'Bearer ⟦«token»⟧')]
cookie: _ga=GA1.2.1; remember_me=⟦«token»⟧
cookies = {"csrftoken": "x", "sessionid": "⟦«l32»⟧"}
Set-Cookie: id=⟦«a12»⟧; Secure
map[Authorization:[Bearer ⟦«token»⟧] Accept:[*/*]]
"""

PLANTED["commands"] = r"""
PGPASSWORD=⟦«word»⟧ psql -h db
mysql -uroot -p'⟦«password»⟧'
mysql -u root -p⟦«word»⟧
psql --password ⟦«plain»⟧
app --db-pass ⟦«plain»⟧
app -password ⟦«plain»⟧
app -token=⟦«token»⟧
app --client-secret "⟦«token»⟧"
app --key ⟦«token»⟧
tool.exe /user:kim /password:⟦«plain»⟧
net user kim ⟦«plain»⟧ /add
smbclient //nas/share -U kim%⟦«plain»⟧
openssl enc -aes-256-cbc -k ⟦«plain»⟧
wget --http-password=⟦«plain»⟧ http://x
lftp -u kim,⟦«plain»⟧ host
plink -ssh kim@host -pw ⟦«plain»⟧
nmcli dev wifi connect Home password ⟦«plain»⟧
127.0.0.1:6379> AUTH ⟦«plain»⟧
rabbitmqctl add_user app ⟦«plain»⟧
heroku config:set SECRET_TOKEN=⟦«token»⟧
npm config set //r.io/:_authToken ⟦«token»⟧
SET PASSWORD FOR 'a'@'%' = '⟦«password»⟧';
ALTER USER scott IDENTIFIED BY ⟦«plain»⟧;
subprocess.run(["tool", "--password", "⟦«plain»⟧"])
curl -d '{"password":"⟦«password»⟧"}' http://x
curl -F "token=⟦«token»⟧" http://x
"""

PLANTED["code and traces"] = r"""
char password[] = "⟦«plain»⟧";
const char* api_key = "⟦«token»⟧";
NSString *apiKey = @"⟦«token»⟧";
Password: aws.String("⟦«plain»⟧"),
api_key=SecretStr("⟦«token»⟧")
let password = String::from("⟦«plain»⟧");
credential = AzureKeyCredential("⟦«h32»⟧")
DriverManager.getConnection(url, "root", "⟦«plain»⟧");
jwt.sign(payload, '⟦«token»⟧')
page.fill("#password", "⟦«plain»⟧")
api_key <- "⟦«token»⟧"
assert user.password == "⟦«plain»⟧"
E   AssertionError: invalid api key '⟦«token»⟧'
Error: token ⟦«token»⟧ has expired
│ password = '⟦«plain»⟧' │
   passwd     : ⟦«plain»⟧
Root Token: ⟦«token»⟧
Unseal Key 1: ⟦«b44»⟧
"""

PLANTED["prose"] = r"""
My password is: ⟦«password»⟧
MY PASSWORD IS ⟦«password»⟧
my password is ⟦«word»⟧, is that strong?
my password is ⟦«word»⟧ please log in
my password is ⟦«phrase»⟧.
my password is '⟦«word»⟧'
my password is `⟦«password»⟧`
my password is **⟦«plain»⟧**
the password for admin@corp.com is ⟦«password»⟧
The password on my old work laptop at home is ⟦«password»⟧
the password I use everywhere is ⟦«password»⟧
password for prod db: ⟦«password»⟧
Password (staging): ⟦«password»⟧
the password, by the way, is ⟦«password»⟧
I set my password as ⟦«plain»⟧ yesterday
try the password ⟦«password»⟧.
use ⟦«password»⟧ as the password
login: admin / ⟦«password»⟧
credentials are admin:⟦«plain»⟧
my passcode is ⟦«d6»⟧
the API key I got from them is ⟦«token»⟧
my token's ⟦«token»⟧
Here is the key:⏎⏎⟦«a40»⟧
Here is my token:⏎```⏎⟦«token»⟧⏎```
ssh root@203.0.113.7 password ⟦«password»⟧
密码 ⟦«password»⟧
我的密码就是⟦«word»⟧
密码是：⟦«password»⟧。
我的登录密码是⟦«d6»⟧，忘了怎么改
密码我设的是⟦«plain»⟧
密码还是之前那个⟦«plain»⟧
用户名root，密码为"⟦«password»⟧"
账号密码是admin/⟦«plain»⟧
密码【⟦«plain»⟧】
密码（测试环境）：⟦«plain»⟧
我的password是⟦«plain»⟧
API密钥为⟦«token»⟧请保密
token是这个：⟦«token»⟧
"""

PLANTED["personal"] = r"""
⟦«user»@corp.internal⟧
"⟦«user»+tag@sub.domain.museum⟧",
邮箱:⟦«user»@企业.cn⟧
<a href="mailto:⟦«user»@x.io⟧">
email=⟦«user»@x.ai⟧;
https://x.io/unsub/⟦«user»@gmail.com⟧
Call ⟦415-867-«d4»⟧!
⟦(212) 736 «d4»⟧ ext. 4
⟦+1.312.744.«d4»⟧
tel:⟦+1202456«d4»⟧
⟦+49 (0) 89 / 12«d5»⟧
⟦+7 (495) 123-«d2»-«d2»⟧
⟦+852 6«d3» «d4»⟧
⟦(+86) 139 «d4» «d4»⟧
my number is ⟦415867«d4»⟧
you can reach me on ⟦07911 12«d4»⟧
text ⟦415867«d4»⟧ when you arrive
张三⟦137«d8»⟧北京市
张三,⟦150«d8»⟧,北京
card:⟦«card»⟧/12/27
Visa ⟦«card»⟧ 123
card_number=⟦«card»⟧
我的IBAN是⟦«iban»⟧。
(⟦«iban»⟧)
/home/⟦«user»⟧
cd /Users/⟦«user»⟧.
-v /home/⟦«user»⟧/data:/data
host:/home/⟦«user»⟧/backup
D:\Users\⟦Kim «user»⟧\OneDrive
\\wsl$\Ubuntu\home\⟦«user»⟧\proj
file:///C:/Users/⟦«user»⟧/a.html
vscode://file/Users/⟦«user»⟧/a.py
path=%2FUsers%2F⟦«user»⟧%2Fproj
"""

LOOK_ALIKES = r"""
password = hash_password(raw, salt2)
password = args.password or prompt()
password = input()
password: SecretStr
password=db_password,
password = new_password
token = tokens[0]
token = await getToken2FA();
token = jwt.encode(payload, key, algorithm="HS256")
api_key = config["api_key"]
api_key = None
api_key = ""
secret = secrets.token_hex(32)
access_token = resp.json()["access_token"]
$password = $_POST['password'];
@password = params[:password]
String password = scanner.nextLine();
let token = req.headers.authorization?.split(' ')[1];
password: req.body.password,
password: hashedPassword
password: !Ref DBPassword
password: ${DB_PASSWORD:-}
password: $DB_PASSWORD
password: <%= ENV['DB_PASSWORD'] %>
password={password}
password=%s
password = ?
password = $1
API_KEY="<YOUR_KEY>"
API_KEY=xxx
API_KEY=...
token: TODO
api_key="sk-your-key-here"
ANTHROPIC_API_KEY=sk-ant-...
Authorization: Bearer YOUR_ACCESS_TOKEN
Authorization: Bearer ${token}
Authorization: required
WWW-Authenticate: Bearer realm="api", error="invalid_token"
password_hash = "«h64»"
password_changed_at: 2025-01-02T03:04:05Z
token_count=1532 tokens_per_second=45.2 input_tokens=12«d4»
"token": 50257
tokens: 1048576
max_output_tokens: 65536
next_page_token: «a24»
key=lambda item: item.created_at
key={item.id}
key: «uuid»
cache key: Linux-node-«h64»
primary_key=True
KeyError: 'user_id_2024'
ssh_key_name = "deploy-2024"
kms_key_id = "«uuid»"
public_key = "«b43»="
key_fingerprint: «h40»
gpg: using RSA key «h40»
auth: oauth2
auth_method=client_secret_post
secret: true
secret: my-app-secrets
secrets: inherit
pwd⏎/srv/app
PWD=/opt/build/2024
pass: 128
--- PASS: TestLogin2 (0.00s)
bypass=cache_v2
compass: north2east
pin: 13
Enter password:
Password:⏎Login incorrect
[sudo] password for deploy:
The password is case-sensitive.
My password is weak, how do I improve it?
The password is at least 12 characters.
The password is sent over TLS1.3.
my password is on a sticky note
The token is valid for 3600 seconds.
The API key is read from OPENAI_API_KEY.
the password is "required" in the schema
Reset your password to continue.
我的密码是什么？
密码是必填项
密码为空时返回400
密码是6-20位字母或数字
忘记密码请联系管理员
令牌有效期为7200秒
Date: 1735689600 1735689600123
took 13.«d9»s
id: 1«d18»
tweet 17«d17»
pid 14«d4» port 5432
order 112-«d7»-«d7»
tracking 1Z999AA1«d10»
37.7749295,-122.4194155
+0.«d10»
UTC+08:00 2025
1,234,567,890.12
100-200-3000 range
CVE-2024-«d5»
10.1145/«d7».«d7»
arXiv:2401.«d5»
00:1A:2B:3C:4D:5E
4111 1111 1111 1112
DE00 1234 5678 9012 3456 78
deploy@10.0.0.5
root@a1b2c3d4e5f6:/app#
lodash@4.17.21
python@3.12
image@sha256:«h64»
@app.route("/home/<name>")
src/pages/home/Banner.tsx
/home/$USER/.bashrc
sk-learn and sk-image
risk-assessment-framework-v2-final
msg_01«a22» resp_«h48» asst_«a24» file-«a22» org-«a24»
01H«u23»
"""
