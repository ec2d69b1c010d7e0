"""A second corpus, written without sight of the rules. ⟦…⟧ marks the value that must vanish."""

# A template takes one line, however long.
# ruff: noqa: E501

PLANTED = {}

PLANTED["key shapes"] = r"""
Error code: 401 - {'error': {'message': 'Incorrect API key provided: ⟦sk-svcacct-«w140»⟧.'}}
client = OpenAI(base_url="https://api.moonshot.cn/v1", api_key="⟦sk-«a48»⟧")
我用的是⟦sk-«h32»⟧这个为什么报错
admin one is ⟦sk-admin-«w100»⟧, don't share
`⟦sk-ant-oat01-«w95»⟧` expired yesterday
tried ⟦csk-«l48»⟧ against Cerebras
Fireworks gave me ⟦fw_«a24»⟧.
Together: ⟦tgp_v1_«w43»⟧
voyage (⟦pa-«w43»⟧) is rate limited
⟦jina_«h32»«a28»⟧ has no balance
firecrawl ⟦fc-«h32»⟧ returns 402
langfuse says ⟦sk-lf-«uuid»⟧ is wrong
elevenlabs ⟦sk_«h48»⟧ quota exceeded
e2b sandbox with ⟦e2b_«h40»⟧
bedrock wants ⟦ABSKQmVkcm9ja0FQSUtleS«b100»=⟧
User: arn:aws:iam::123456789012:user/ci with ⟦AKIA«u16»⟧ is not authorized
https://maps.googleapis.com/maps/api/js?key=⟦AIza«w35»⟧&callback=init
refresh with ⟦1//0«w100»⟧ failed: invalid_grant
阿里云的⟦LTAI«a20»⟧被禁用了。
腾讯云SecretId是⟦AKID«a32»⟧，帮我看看
remote: Invalid credentials ⟦ghu_«a36»⟧
⟦ghr_«a76»⟧ is the refresh one
gitlab-runner register ⟦glrt-«w20»⟧
deploy with ⟦gldt-«w20»⟧;
bitbucket ⟦ATBB«a32»⟧
cargo login ⟦cio«a32»⟧
artifactory ⟦AKCp«a69»⟧ 403
⟦xoxp-«d12»-«d12»-«d13»-«h32»⟧ lacks scope
posting to https://hooks.slack.com/workflows/T«u9»/A«u9»/«d18»/⟦«a24»⟧ gives 404
https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=⟦«uuid»⟧
https://contoso.webhook.office.com/webhookb2/«uuid»@«uuid»/IncomingWebhook/⟦«h32»⟧/«uuid»
https://hooks.zapier.com/hooks/catch/«d7»/⟦«l7»⟧/
GET https://api.telegram.org/bot«d10»:⟦AA«w33»⟧/getUpdates
stripe.api_key = '⟦sk_test_51«a97»⟧'
square ⟦EAAA«w60»⟧.
razorpay ⟦rzp_live_«a14»⟧
braintree access_token$production$«l16»$⟦«h32»⟧
facebook ⟦EAAG«a150»⟧ expired
⟦shpss_«h32»⟧
planetscale ⟦pscale_pw_«w43»⟧
supabase ⟦sb_secret_«w31»⟧
neon role has ⟦npg_«a12»⟧
fly ⟦fm2_«b120»⟧
terraform cloud ⟦«a14».atlasv1.«a67»⟧
pulumi ⟦pul-«h40»⟧
new relic ⟦NRAK-«u27»⟧
figma ⟦figd_«w40»⟧
airtable ⟦pat«a14».«h64»⟧
notion ⟦secret_«a43»⟧
hubspot ⟦pat-na1-«uuid»⟧
mapbox ⟦sk.eyJ1Ijoi«a60».«w22»⟧
age ⟦AGE-SECRET-KEY-1«u58»⟧
sentry https://⟦«h32»⟧@o«d6».ingest.sentry.io/«d7»
render ⟦rnd_«a28»⟧
circle ⟦CCIPAT_«a22»_«h40»⟧
sonar ⟦sqp_«h40»⟧
jwt expired: ⟦eyJhbGciOiJSUzI1NiIsImtpZCI6IjEifQ.eyJzdWIi«w180».«w342»⟧
"""

PLANTED["config"] = r"""
export PGPASSWORD='⟦«password»⟧'
set -x REDIS_PASSWORD ⟦«plain»⟧
setenv API_TOKEN ⟦«token»⟧
$env:AZURE_CLIENT_SECRET = "⟦«token»⟧"
setx OPENAI_API_KEY "⟦«token»⟧"
set SMTP_PASS=⟦«plain»⟧
ENV NPM_TOKEN ⟦«token»⟧
ARG SENTRY_AUTH_TOKEN=⟦«token»⟧
Environment="SECRET_KEY_BASE=⟦«h64»⟧"
    environment:⏎      - RABBITMQ_DEFAULT_PASS=⟦«plain»⟧⏎      - TZ=UTC
  - name: MINIO_SECRET_KEY⏎    value: "⟦«token»⟧"
kind: Secret⏎data:⏎  db-password: ⟦«b22»==⟧
    client-key-data: ⟦LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVkt«b200»⟧
spring.datasource.password=⟦«password»⟧
spring:⏎  redis:⏎    password: ⟦«plain»⟧ # prod
[default]⏎aws_secret_access_key = ⟦«b40»⟧⏎region = us-east-1
aws_session_token=⟦IQoJb3JpZ2lu«b300»⟧
{"Credentials": {"SecretAccessKey": "⟦«b40»⟧", "Expiration": "2025-01-01T00:00:00Z"}}
[pypi]⏎username = bot⏎password = ⟦«password»⟧
//registry.npmjs.org/:_authToken=⟦«uuid»⟧
{"auths": {"ghcr.io": {"auth": "⟦«b40»⟧"}}}
machine api.heroku.com login me password ⟦«token»⟧
db.internal:5432:orders:app:⟦«plain»⟧
requirepass ⟦«plain»⟧
<server><id>nexus</id><password>⟦«plain»⟧</password></server>
<add key="ApiSecret" value="⟦«token»⟧" />
<property name="password" value="⟦«plain»⟧"/>
define('DB_PASSWORD', '⟦«password»⟧');
'password' => '⟦«password»⟧',
master_password = "⟦«password»⟧"
SECRET_KEY = 'django-insecure-⟦«l12»#«l8»(«l9»)=«l14»⟧'
storePassword '⟦«plain»⟧'
PrivateKey = ⟦«b43»=⟧
  psk="⟦«phrase»⟧"
passphrase: "⟦«phrase»⟧"
ansible_become_pass: ⟦«plain»⟧
COHERE_KEY=⟦«a40»⟧
ENCRYPTION_KEY=⟦«h64»⟧
WX_APPSECRET=⟦«h32»⟧
accessKeySecret: ⟦«a30»⟧
| DB password | ⟦«plain»⟧ |
**Password:** ⟦«password»⟧
Server=tcp:x.database.windows.net,1433;User ID=sa;Password=⟦«password»⟧;Encrypt=True
DefaultEndpointsProtocol=https;AccountName=media;AccountKey=⟦«b86»==⟧;EndpointSuffix=core.windows.net
Endpoint=sb://bus.servicebus.windows.net/;SharedAccessKeyName=Root;SharedAccessKey=⟦«b43»=⟧
host=10.0.0.4 port=5432 user=etl password=⟦«plain»⟧ dbname=dw
jdbc:mysql://db:3306/shop?user=root&password=⟦«plain»⟧&useSSL=false
jdbc:oracle:thin:scott/⟦«plain»⟧@db:1521/orcl
root:⟦«plain»⟧@tcp(127.0.0.1:3306)/shop?parseTime=true
"""

PLANTED["URLs and headers"] = r"""
mongodb+srv://admin:⟦«plain»⟧@cluster0.ab1cd.mongodb.net/test
rediss://:⟦«token»⟧@cache:6380/0
amqp://guest:⟦«a5»%40«a6»⟧@mq//
postgresql://app:⟦«password»⟧@localhost/app
git clone https://oauth2:⟦«token»⟧@git.corp.cn/a/b.git
fatal: unable to access 'https://⟦«h40»⟧@github.com/a/b.git/'
HTTPS_PROXY=http://corp%5Cjo:⟦«plain»⟧@proxy:8080
"GET /v1/data?city=Oslo&appid=⟦«h32»⟧ HTTP/1.1" 200
https://app.io/reset?token=⟦«token»⟧
https://app.io/cb#access_token=⟦«token»⟧&token_type=bearer
https://app.io/oauth/callback?code=⟦«a32»⟧&state=xyz
https://x.blob.core.windows.net/c/f?sv=2022-11-02&sp=r&sig=⟦«a30»%2B«a12»%3D⟧
https://b.s3.amazonaws.com/k?X-Amz-Expires=300&X-Amz-Signature=⟦«h64»⟧
http://localhost:8888/lab?token=⟦«h48»⟧
grant_type=client_credentials&client_id=web&client_secret=⟦«token»⟧
> Authorization: Basic ⟦«b27»=⟧
authorization: Token ⟦«h40»⟧
Proxy-Authorization: Bearer ⟦«token»⟧
headers={'Authorization': 'Bearer ⟦«token»⟧', 'Accept': '*/*'}
curl -H "x-goog-api-key: ⟦«token»⟧" https://x
curl -H 'PRIVATE-TOKEN: ⟦«token»⟧' https://x
Ocp-Apim-Subscription-Key: ⟦«h32»⟧
X-Vault-Token: ⟦s.«a24»⟧
X-RapidAPI-Key: ⟦«a50»⟧
Cookie: theme=dark; PHPSESSID=⟦«l26»⟧; lang=en
< Set-Cookie: connect.sid=⟦s%3A«a32».«a40»⟧; Path=/; HttpOnly
curl -b 'sessionid=⟦«l32»⟧' https://x
req.Header.Set("X-Api-Key", "⟦«token»⟧")
send: b'POST /v1 HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ⟦«token»⟧\r\n\r\n'
"""

PLANTED["commands"] = r"""
mysql -h db -u root -p⟦«plain»⟧ shop
mysqldump --user=root --password='⟦«password»⟧' shop
sshpass -p '⟦«password»⟧' ssh root@10.2.3.4
redis-cli -h cache -a ⟦«plain»⟧ ping
docker login -u ci -p ⟦«plain»⟧ registry.corp
echo "⟦«plain»⟧" | docker login -u ci --password-stdin
echo '⟦«plain»⟧' | sudo -S apt update
echo "deploy:⟦«plain»⟧" | chpasswd
curl -u admin:⟦«plain»⟧ http://es:9200
curl --user "elastic:⟦«password»⟧" http://es:9200
kubectl create secret generic db --from-literal=password=⟦«plain»⟧
kubeadm join 10.0.0.1:6443 --token ⟦«l6».«l16»⟧
helm install pg bitnami/postgresql --set auth.postgresPassword=⟦«plain»⟧
az login --service-principal -u app -p ⟦«token»⟧ --tenant t
aws configure set aws_secret_access_key ⟦«b40»⟧
gh secret set DEPLOY_TOKEN --body "⟦«token»⟧"
openssl pkcs12 -export -passout pass:⟦«plain»⟧
keytool -list -storepass ⟦«plain»⟧
java -Djavax.net.ssl.keyStorePassword=⟦«plain»⟧ -jar a.jar
sqlcmd -S db -U sa -P '⟦«password»⟧'
mongosh -u root -p ⟦«plain»⟧ --authenticationDatabase admin
ConvertTo-SecureString "⟦«password»⟧" -AsPlainText -Force
ngrok config add-authtoken ⟦«a27»_«a21»⟧
wandb login ⟦«h40»⟧
CREATE USER 'app'@'%' IDENTIFIED BY '⟦«password»⟧';
ALTER ROLE etl WITH ENCRYPTED PASSWORD '⟦«password»⟧';
root      4121  0.3 python worker.py --api-key ⟦«token»⟧ --queue mail
"""

PLANTED["code and traces"] = r"""
const apiKey = `⟦«token»⟧`;
private static final String DB_PASSWORD = "⟦«password»⟧";
secretKey := "⟦«token»⟧"
let api_token: &str = "⟦«token»⟧";
#define WIFI_PASSWORD "⟦«password»⟧"
os.environ["SERPAPI_API_KEY"] = "⟦«h64»⟧"
key = os.getenv("JWT_SECRET", "⟦«token»⟧")
const secret = process.env.SESSION_SECRET || '⟦«token»⟧'
config.setPassword("⟦«password»⟧");
props.put("sasl.password", "⟦«password»⟧");
requests.get(url, auth=("admin", "⟦«password»⟧"))
server.login("bot", "⟦«plain»⟧")
  File "etl.py", line 9, in <module>⏎    conn = pymysql.connect(host="db", passwd="⟦«password»⟧")⏎OperationalError: 1045
Settings(debug=False, db_password='⟦«password»⟧', workers=4)
DEBUG config {Host:db User:app Password:⟦«plain»⟧ Port:5432}
level=info msg="login" user=kim password=⟦«plain»⟧
{"body": "{\"username\":\"kim\",\"newPassword\":\"⟦«password»⟧\"}"}
{"refresh_token":"⟦«token»⟧","expires_in":3600}
{"env": {"BRAVE_API_KEY": "⟦«token»⟧"}, "args": ["-y", "server"]}
    12→STRIPE_SECRET=⟦«token»⟧
+  "clientSecret": "⟦«token»⟧",
./deploy/.env.prod:7:MAIL_PASSWORD=⟦«password»⟧
Using generated security password: ⟦«uuid»⟧
[Note] A temporary password is generated for root@localhost: ⟦«password»⟧
"""

PLANTED["prose"] = r"""
my password is ⟦«password»⟧.
My wifi password is "⟦«phrase»⟧" and it won't connect
The root password for the staging box is ⟦«password»⟧, can you log in?
I changed the password to ⟦«password»⟧ but it still fails
log in as admin with password ⟦«password»⟧
user: kim, pass: ⟦«password»⟧
username is kim and pw is ⟦«plain»⟧
the password was ⟦«plain»⟧ before the reset
Password - ⟦«password»⟧
my password's ⟦«plain»⟧
my password is ⟦«word»⟧
here's my API key: ⟦«token»⟧
use this token ⟦«token»⟧ to call it
Our client secret is ⟦«token»⟧.
⟦«password»⟧ is my password
my PIN is ⟦«d6»⟧
我的密码是⟦«password»⟧，帮我登录一下
数据库密码：⟦«password»⟧
服务器root密码为⟦«plain»⟧请连接
账号admin密码⟦«plain»⟧
把密码改成⟦«password»⟧了
初始口令是“⟦«plain»⟧”
我的密碼是⟦«plain»⟧
密钥是⟦«token»⟧，怎么配置
访问令牌：⟦«token»⟧。
邮箱授权码是⟦«l16»⟧
我的api key是⟦«token»⟧
"""

PLANTED["personal"] = r"""
Author: Kim Lee <⟦«user»@users.corp-mail.io⟧>
mailto:⟦«user».o'neil@firm.ie⟧?subject=hi
请发到⟦«user»@163.com⟧谢谢
id,email⏎7,⟦«user»@Uni-Bonn.DE⟧
/signup?email=⟦«user»%40gmail.com⟧&x=1
Reach me at ⟦«user»@proton.me⟧.
call ⟦+61 412 «d3» «d3»⟧ after five
Tel: ⟦+44 (0)20 7946 0«d3»⟧
whatsapp ⟦+55 11 98«d3»-«d4»⟧.
{"phone": "⟦+6591«d6»⟧"}
my cell is ⟦206 555 «d4»⟧
phone: ⟦617555«d4»⟧
call ⟦1-800-555-«d4»⟧.
(⟦(303)555-«d4»⟧)
手机号⟦158«d8»⟧有问题
联系电话：⟦0755-8«d7»⟧
打⟦177 «d4» «d4»⟧找我
电话⟦+86-135«d8»⟧
电话⟦008613«d9»⟧
charged twice on ⟦«card»⟧, exp 04/27.
卡号⟦«card»⟧转不了账
{"number": "⟦«card»⟧", "exp_month": 4}
kim,⟦«card»⟧,2027
wire it to ⟦«iban»⟧ BIC COBADEFF
IBAN:⟦«iban»⟧.
  File "/Users/⟦«user»⟧/proj/.venv/lib/python3.12/site-packages/a.py", line 3
    at run (file:///home/⟦«user»⟧/app/index.js:3:9)
PS C:\Users\⟦«user»⟧> dir
{"cwd": "C:\\Users\\⟦«user»⟧\\src"}
/mnt/c/Users/⟦«user»⟧/Desktop
HOME=/home/⟦«user»⟧
文件在/Users/⟦«user»⟧/Desktop下面
C:\Users\⟦张伟⟧\Documents
c:/users/⟦«user»⟧/appdata
"""

PLANTED["private keys"] = r"""
{"type": "service_account", "private_key": "-----BEGIN «»PRIVATE KEY-----\n⟦«b64»⟧\n«b64»\n-----END PRIVATE KEY-----\n"}
key: |⏎    -----BEGIN EC «»PRIVATE KEY-----⏎    «b64»⏎    ⟦«b64»⟧⏎    -----END EC PRIVATE KEY-----
-----BEGIN RSA «»PRIVATE KEY-----⏎Proc-Type: 4,ENCRYPTED⏎DEK-Info: AES-128-CBC,«h32»⏎⏎⟦«b64»⟧⏎«b20»... [truncated]
-----BEGIN PGP «»PRIVATE KEY BLOCK-----⏎⏎«b64»⏎⟦«b64»⟧⏎=«b4»⏎-----END PGP PRIVATE KEY BLOCK-----
-----BEGIN OPENSSH «»PRIVATE KEY----- «b70» ⟦«b70»⟧ -----END OPENSSH PRIVATE KEY-----
"-----BEGIN «»PRIVATE KEY-----\n" +⏎"«b64»\n" +⏎"⟦«b64»⟧\n" +
PuTTY-User-Key-File-3: ssh-ed25519⏎Private-Lines: 1⏎⟦«b48»⟧⏎Private-MAC: «h64»
"""

LOOK_ALIKES = r"""
commit «h40» (HEAD -> main, origin/main)
index «h7»..«h7» 100644
Digest: sha256:«h64»
"integrity": "sha512-«b86»=="
golang.org/x/crypto v0.17.0 h1:«b43»=
ETag: "«h32»"
x-request-id: req_«h32»
traceparent: 00-«h32»-«h16»-01
Idempotency-Key: «uuid»
{"id": "chatcmpl-«a29»", "created": 17«d8», "system_fingerprint": "fp_«h10»"}
{"tool_use_id": "toolu_01«a22»", "call_id": "call_«a24»"}
{"prompt_tokens": «d4», "completion_tokens": «d3», "total_tokens": «d5»}
max_tokens=4096, token_limit: 128000, tokenizer="cl100k_base"
eos_token = "<|endoftext|>"
pad_token_id: 50256
{"token": "Hello", "logprob": -0.«d16»}
Unexpected token: '}' at line 4
SyntaxError: Unexpected token u in JSON at position 0
token_type: Bearer
"session_id": "«uuid»"
client_id=«uuid»
timestamp=17«d11» elapsed=«d10»ns
ts: 17«d14»
span 17«d17» finished
2025-03-14T09:26:53.589+08:00
Fri, 14 Mar 2025 09:26:53 +0000
20250314092653_add_users.sql
Chrome/122.0.6261.112 Safari/537.36
Windows 10.0.19045.4291
torch==2.3.1+cu121
1.0.0+20130313144700
listening on 192.168.100.200:8080
inet6 fe80::1c2b:3aff:fe4d:5e6f/64
@@ -120,7 +120,9 @@
+1234 -567 lines changed
-rw-r--r-- 1 root root 4294967296 Mar 14 disk.img
2147483647 is INT_MAX
matrix: 256 512 1024 2048
ISBN 978-0-13-468599-1
订单号2025031412345678已发货
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI«b43»
-----BEGIN PUBLIC KEY-----⏎«b64»⏎«b64»⏎-----END PUBLIC KEY-----
-----BEGIN CERTIFICATE-----⏎«b64»⏎«b64»⏎-----END CERTIFICATE-----
PublicKey = «b43»=
ED25519 key fingerprint is SHA256:«b43».
git@github.com:acme/widgets.git
npm i @types/node@20.11.5 react@latest
uses: actions/checkout@v4
<img src="logo@2x.png">
systemctl status getty@tty1.service
java.lang.Object@«h8»
y = x@self.weight
@pytest.mark.parametrize("password", CASES)
password: ${{ secrets.DB_PASSWORD }}
password: "{{ vault_db_password }}"
PASSWORD=$(cat /run/secrets/db)
set PASSWORD=%DB_PASS%
postgres://app:${DB_PASS}@db/app
postgresql://user:<password>@host/db
f"mysql://{user}:{password}@{host}/db"
Authorization: Bearer $TOKEN
Authorization: Bearer <token>
headers = {"Authorization": f"Bearer {api_key}"}
'Authorization': 'Bearer ' + accessToken
API_KEY=YOUR_API_KEY
password: ********
OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx
DB_PASSWORD=⏎DB_HOST=localhost
password = getpass.getpass("Password: ")
password = request.form["password"]
self.api_key = api_key
client = Client(token=settings.github_token)
const { token } = await auth.refresh();
apiKey: process.env.OPENAI_API_KEY,
password: string;
token: Optional[str] = None
password = var.db_password
if password == confirm_password:
secret := os.Getenv("SECRET")
password VARCHAR(255) NOT NULL,
password: z.string().min(8),
"password": {"type": "string", "minLength": 8}
"password": null, "has_token": true
<input type="password" name="password" placeholder="Enter password">
"passwordLabel": "Password", "forgotPassword": "Forgot your password?"
PasswordAuthentication no
POSTGRES_PASSWORD_FILE=/run/secrets/pg
secretName: tls-cert-prod
secretKeyRef:⏎  name: db-creds⏎  key: password
token_url: https://login.example.com/oauth2/token
private_key_path = ~/.ssh/id_ed25519
credentials: 'include'
Access-Control-Allow-Credentials: true
cache_key = "user:1234:profile"
{"key": "PROJ-1234", "sort_key": "created_at"}
s3 object key: exports/2025/03/report.csv
ssh -p 2222 build01
docker run -p 8080:80 -u 1000:1000 nginx
mkdir -p build/out2
mysql -u root -p shop
--token-file /var/run/token --password-stdin
passwd: password updated successfully
FATAL: password authentication failed for user "app"
Access denied for user 'root'@'localhost' (using password: YES)
The password is incorrect.
My password is not working since Monday.
Your password is too short; the token is expired.
The password is stored as a bcrypt hash.
The secret is to chill the dough.
The key is consistency.
Bearer tokens are sent in a header.
Tests: 12 passed, pass: 12, fail: 0
密码是否正确？
密码错误，请重新输入
密码长度至少8位
密码使用SHA256加密
这个请求消耗了1500个token
pip install scikit-learn # sk-learn-compatible-estimators
task-«h32» disk-«h20»
from huggingface_hub import hf_hub_download
npm_package_version=1.2.3
https://example.com/home/index.html
GET /api/users/42/orders
/Users/Shared/data and C:\Users\Public\Documents
https://www.youtube.com/watch?v=«w11»&t=42
i-0«h16» vol-0«h16» cus_«a14» pi_3«a23»
0x00007ff«h9» in main ()
"""
