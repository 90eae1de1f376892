"""Shapes written after the masker was frozen. Whoever changes the masker for one of them writes a new set.

Sixteen for each way in which a credential reaches a coding agent, chosen for being common and for nothing else.
"""

from tests.support.credentials import shapes

_VENDORS = shapes(r"""
    client = OpenAI(api_key="sk-proj-~{url 156}")
    export ANTHROPIC_API_KEY=sk-ant-api03-~{url 93}AA
    github_pat_~{alnum 22}_~{alnum 59} gives me a 403
    Access key ID,Secret access key¶AKIA~{upper 16},~{base64 40}
    const stripe = require('stripe')('sk_test_~{alnum 99}');
    const genAI = new GoogleGenerativeAI("AIzaSy~{url 33}");
    createClient("https://~[lower 20].supabase.co", "eyJ~[alnum 33].eyJ~{alnum 120}.~{url 43}")
    app = App(token="xoxb-~[digits 13]-~[digits 13]-~{alnum 24}", signing_secret="~{hex 32}")
    client = Client("AC~[hex 32]", "~{hex 32}")
    login("hf_~{alnum 34}")
    client.login('MT~{alnum 24}.G~{alnum 5}.~{url 38}');
    OpenRouter: sk-or-v1-~{hex 64}
    Sentry.init({ dsn: "https://~{hex 32}@o~[digits 6].ingest.sentry.io/~[digits 7]" });
    CLOUDINARY_URL=cloudinary://~[digits 15]:~{url 27}@demo
    https://eth-mainnet.g.alchemy.com/v2/~{url 32}
    const client = algoliasearch('~[upper 10]', '~{hex 32}');
""")
_FILES = shapes(r"""
    DATABASE_URL="postgresql://neondb_owner:npg_~{alnum 12}@ep-cool-sun.example.org/neondb?sslmode=require"
    NEXTAUTH_URL=http://localhost:3000¶NEXTAUTH_SECRET=~{base64 43}=
    GOOGLE_CLIENT_ID=~[digits 12]-web.apps.googleusercontent.com¶GOOGLE_CLIENT_SECRET=GOCSPX-~{url 28}
    EMAIL_HOST_USER = 'ada@example.org'¶EMAIL_HOST_PASSWORD = '~{lower 4} ~{lower 4} ~{lower 4} ~{lower 4}'
    [default]¶aws_access_key_id = ASIA~{upper 16}¶aws_secret_access_key = ~{base64 40}¶aws_session_token = ~{base64 300}
    db:¶  image: mysql:8¶  environment:¶    MYSQL_ROOT_PASSWORD: ~{letters}¶    MYSQL_DATABASE: shop
    kind: Secret¶data:¶  username: YWRtaW4=¶  password: ~{base64 15}=
    {"type": "service_account", "private_key": "-----BEGIN ~[pem]-----\n~{base64 64}\n-----END ~[pem]-----\n"}
    "mcpServers": {"search": {"command": "npx", "env": {"BRAVE_API_KEY": "BSA~{url 28}"}}}
    "Jwt": {¶  "Key": "~{letters}~{letters}~{digits 3}",¶  "Issuer": "shop"¶}
    [pypi]¶username = __token__¶password = pypi-AgEIcHlwaS5vcmc~{url 150}
    <server>¶  <id>nexus</id>¶  <username>deploy</username>¶  <password>~{password}</password>¶</server>
    provider "azurerm" {¶  tenant_id     = var.tenant¶  client_secret = "~{alnum 3}8Q~~{url 34}"¶}
    [web]¶10.0.0.5 ansible_user=ubuntu ansible_password=~{password}
    $conn = new mysqli("localhost", "root", "~{password}", "shop");
    const char* ssid = "Home";¶const char* password = "~{letters}~{digits 2}";
""")
_COMMANDS = shapes(r"""
    curl https://api.example.org/v1/chat \¶  -H "Authorization: Bearer sk-~{hex 32}" \¶  -d @body.json
    curl -X POST localhost:8000/login -d '{"email":"ada@example.org","password":"~{password}"}'
    curl -u elastic:~{url 20} -k https://localhost:9200
    curl "https://api.openweathermap.org/data/2.5/weather?q=Bern&appid=~{hex 32}"
    docker run -e "ACCEPT_EULA=Y" -e "MSSQL_SA_PASSWORD=~{password}" -p 1433:1433 mssql/server
    PGPASSWORD=~{alnum 16} psql -h db.example.org -U app shop
    mysqldump -h db -u admin -p'~{password}' shop > shop.sql
    mongosh "mongodb+srv://cluster0.example.org/shop" --username ada --password ~{alnum 16}
    redis-cli -u redis://default:~{alnum 32}@cache.example.org:16379
    git remote set-url origin https://ada:ghp_~{alnum 36}@example.org/ada/shop.git
    echo "dckr_pat_~{url 27}" | docker login -u ada --password-stdin
    kubectl create secret docker-registry regcred --docker-username=ada --docker-password=~{password}
    heroku config:set SESSION_SECRET=~{hex 64} -a shop
    npx vercel deploy --prod --token ~{alnum 24}
    ./config.sh --url https://example.org/ada/shop --token A~{upper 28}
    forge script Deploy --broadcast --private-key 0x~{hex 64} --etherscan-api-key ~{upper 34}
""")
_LOGS = shapes(r"""
    > GET /v1/me HTTP/2¶> authorization: Bearer eyJ~[alnum 33].eyJ~{alnum 90}.~{url 342}¶< HTTP/2 401
    sqlalchemy.exc.ArgumentError: Could not parse URL from string 'postgres://app:~{password}@db:5432/shop'
    headers: Object [AxiosHeaders] {¶  Accept: 'application/json',¶  'x-api-key': '~{alnum 40}'¶}
    HTTPError: 401 Client Error: Unauthorized for url: https://newsapi.org/v2/everything?q=rust&apiKey=~{hex 32}
    http://127.0.0.1:8888/lab?token=~{hex 48}
    Using generated security password: ~{hex 8}-~{hex 4}-~{hex 4}-~{hex 4}-~{hex 12}
    Please use the following password to proceed to installation:¶¶~{hex 32}
    [Note] [MY-010454] [Server] A temporary password is generated for root@localhost: ~{alnum 5}>~{alnum 3},~{alnum 2}
    Unseal Key 1: ~{base64 44}¶¶Initial Root Token: hvs.~{alnum 24}
    {"access_token":"ya29.~{url 160}","expires_in":3599,"refresh_token":"1//0~{url 98}"}
    Ready! Your webhook signing secret is whsec_~{hex 64} (^C to quit)
    -H 'cookie: csrftoken=~{alnum 32}; sessionid=~{lower 32}' \
    DEBUG request body: { email: 'ada@example.org', password: '~{letters}' }
    + export SONAR_TOKEN=sqp_~{hex 40}¶+ sonar-scanner
    $ cat ~/.ssh/id_ed25519¶-----BEGIN OPENSSH ~[pem]-----¶~{base64 70}¶~{base64 30}¶-----END OPENSSH ~[pem]-----
    -const API_KEY = "~{alnum 32}";¶+const API_KEY = process.env.API_KEY;
""")
_SENTENCES = shapes(r"""
    here's my openai key sk-proj-~{url 156} put it in the .env
    ssh into 10.0.0.12 as root, password ~{password}
    the sudo password is ~{letters}
    test account: qa@example.org / ~{password}
    log in with username admin and password ~{letters}, then open the settings page
    I made a new token, try this one: ~{alnum 40}
    ok I rotated it, the new one is ~{hex 32}
    use my TMDB api key ~{hex 32} for the movie search
    db creds: host db.example.org, user shop, pw ~{alnum 12}
    BotFather sent ~[digits 10]:AA~{url 33}, can you wire up the bot?
    client id is ~[hex 32] and the secret is ~{hex 32}
    send the alerts to https://hooks.slack.com/services/T~[upper 10]/B~[upper 10]/~{alnum 24}
    make the default admin password "~{letters}~{digits 3}" in the seed script
    my Jira email is ada@example.org and the API token is ATATT3xFfGF0~{url 170}=~{upper 8}
    this is only a test wallet: ~{words 12}
    why does ~{password} not work when I connect to postgres?
""")
HELD_OUT = _VENDORS + _FILES + _COMMANDS + _LOGS + _SENTENCES
