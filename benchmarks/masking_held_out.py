"""Shapes written after the masker was frozen. Whoever changes the masker for one of them writes a new set.

Sixteen for each way in which a credential reaches a coding agent, chosen for being common and for nothing else.
"""

from tests.support.credentials import shapes

_VENDORS = shapes(r"""
    anthropic.Anthropic(api_key="sk-ant-api03-~{url 93}AA").messages.create(
    const resend = new Resend('re_~{alnum 8}_~{alnum 24}');
    pc = Pinecone(api_key="pcsk_~{alnum 6}_~{alnum 63}")
    mapboxgl.accessToken = 'sk.eyJ~{alnum 70}.~{url 22}';
    notion = Client(auth="ntn_~{alnum 46}")
    const octokit = new Octokit({ auth: 'gho_~{alnum 36}' });
    sgMail.setApiKey('SG.~{url 22}.~{url 43}')
    wandb.login(key="~{hex 40}")
    REPLICATE_API_TOKEN=r8_~{alnum 37} python run.py
    X-Shopify-Access-Token: shpat_~{hex 32}
    boto3.client("s3", aws_access_key_id="AKIA~{upper 16}", aws_secret_access_key="~{base64 40}")
    https://mainnet.infura.io/v3/~{hex 32}
    https://discord.com/api/webhooks/~[digits 19]/~{url 68}
    tavily = TavilyClient("tvly-~{alnum 32}")
    CLERK_SECRET_KEY=sk_test_~{alnum 42}
    AccountName=shop;AccountKey=~{base64 86}==;EndpointSuffix=core.windows.net
""")
_FILES = shapes(r"""
    SECRET_KEY = 'django-insecure-~{lower 12}!~{lower 9}#~{lower 14}*~{lower 11}'
    APP_KEY=base64:~{base64 43}=¶APP_DEBUG=true
    spring.datasource.username=shop¶spring.datasource.password=~{letters}
    //registry.example.org/:_authToken=npm_~{alnum 36}
    define( 'DB_PASSWORD', '~{password}' );
    "DefaultConnection": "Server=db;Database=shop;User Id=sa;Password=~{password};TrustServerCertificate=True"
    production:¶  adapter: postgresql¶  username: shop¶  password: ~{alnum 14}
    users:¶- name: admin¶  user:¶    token: ~{alnum 48}
    {"auths": {"ghcr.example.org": {"auth": "~{base64 59}="}}}
    [Interface]¶PrivateKey = ~{base64 43}=¶Address = 10.0.0.2/24
    machine api.example.org¶  login ada¶  password ~{alnum 20}
    storeFile=release.jks¶storePassword=~{letters}¶keyAlias=upload
    MONGO_URI=mongodb+srv://ada:~{alnum 16}@cluster0.example.org/?retryWrites=true
    environment:¶  - GF_SECURITY_ADMIN_PASSWORD=~{letters}
    auth: { user: 'ada@example.org', pass: '~{lower 16}' },
    networks: { sepolia: { url: RPC, accounts: ["0x~{hex 64}"] } }
""")
_COMMANDS = shapes(r"""
    aws configure set aws_secret_access_key ~{base64 40}
    az login --service-principal -u ~[hex 8] -p ~{alnum 3}8Q~~{url 34} --tenant shop
    sshpass -p '~{password}' ssh pi@10.0.0.7
    gh secret set DEPLOY_TOKEN --body "~{alnum 40}"
    ngrok config add-authtoken ~{alnum 27}_~{alnum 21}
    cloudflared tunnel run --token eyJ~{alnum 180}
    kubeadm join 10.0.0.2:6443 --token ~[lower 6].~{lower 16}
    helm install db bitnami/postgresql --set auth.postgresPassword=~{letters}
    $env:OPENAI_API_KEY = "sk-~{alnum 48}"
    curl -H "PRIVATE-TOKEN: glpat-~{url 20}" https://git.example.org/api/v4/projects
    psql postgresql://postgres:~{alnum 16}@db.example.org:5432/postgres -c 'select 1'
    ALTER USER postgres WITH PASSWORD '~{letters}';
    nmcli device wifi connect Office password ~{letters}~{digits 2}
    tailscale up --authkey=tskey-auth-~{alnum 17}-~{alnum 33}
    twine upload -u __token__ -p pypi-AgEIcHlwaS5vcmc~{url 120} dist/*
    openssl pkcs12 -export -out shop.p12 -passout pass:~{letters}
""")
_LOGS = shapes(r"""
    fatal: unable to access 'https://oauth2:glpat-~{url 20}@git.example.org/shop.git/': error 403
    MongoServerError: bad auth, uri mongodb://root:~{letters}@mongo:27017/
    GET /auth/callback?code=4/0A~{url 68}&scope=email 302
    Set-Cookie: connect.sid=s%3A~{url 32}.~{alnum 43}; Path=/; HttpOnly
    Authorization: Basic ~{base64 31}=
    Password for the elastic user (reset with `bin/elasticsearch-reset-password -u elastic`):¶  ~{alnum 20}
    Private Key: 0x~{hex 64}¶Account #1: 0x~[hex 40] (10000 ETH)
    "Credentials": {¶  "SecretAccessKey": "~{base64 40}",¶  "SessionToken": "IQoJ~{base64 400}"
    service_role key: eyJ~[alnum 33].eyJ~{alnum 100}.~{url 43}
    Settings(debug=True, db_password='~{password}', workers=4)
    "Env": [¶  "POSTGRES_PASSWORD=~{letters}",¶  "PGDATA=/data"
    https://shop.s3.example.org/a.png?X-Amz-Expires=900&X-Amz-Signature=~{hex 64}
    POST https://api.telegram.org/bot~[digits 10]:AA~{url 33}/sendMessage "HTTP/1.1 400"
    [MYSQL] GENERATED ROOT PASSWORD: ~{base64 32}
    grant_type=client_credentials&client_id=shop&client_secret=~{alnum 32}
    ok: [web1] => {"db_pass": "~{password}", "changed": false}
""")
_SENTENCES = shapes(r"""
    the staging login is admin / ~{password}
    my gemini key is AIzaSy~{url 33}, add it to the config
    set the postgres password to ~{letters}~{digits 2} and restart it
    use this token for the deploy: ~{alnum 32}
    the wifi password here is ~{letters}~{digits 4}
    user: ada pass: ~{letters}
    here is the app password gmail gave me: ~{lower 4} ~{lower 4} ~{lower 4} ~{lower 4}
    stripe says sk_live_~{alnum 99} is invalid, why?
    the keystore's passphrase is "~{letters} ~{letters}"
    you can use my PAT, ghp_~{alnum 36}
    connect to the VPS at 10.0.0.9, root password is ~{alnum 12}
    import this seed into the script: ~{words 24}
    Cloudflare API token ~{url 40}, zone is example.org
    I changed the admin password from ~{password} to ~{password}
    the JWT secret should be ~{letters}~{letters}
    try again with ~{password}
""")
_AGENTS_COMMANDS = shapes(r"""
    STRIPE_SECRET_KEY=sk_test_~{alnum 48} pytest tests/billing -x
    psql "postgresql://ada:~{password}@db.example.org:5432/shop?sslmode=require" -f schema.sql
    curl -sS -H 'X-API-Key: ~{alnum 32}' http://localhost:8080/v1/orders | head
    export NPM_TOKEN=npm_~{alnum 36} && npm publish --dry-run
    docker run --rm -e POSTGRES_PASSWORD=~{letters} -p 5432:5432 postgres:16
    mongosh -u admin -p '~{password}' --eval 'db.stats()'
    gh secret set DEPLOY_KEY --body ~{alnum 32}
    aws configure set aws_secret_access_key ~{base64 40}
    helm upgrade shop ./chart --set postgresql.auth.password=~{alnum 16}
    echo 'JWT_SECRET=~{hex 64}' >> .env.local
    ./gradlew publish -PsonatypePassword=~{alnum 20}
    cast send 0x~[hex 40] 'mint()' --private-key 0x~{hex 64}
    python -c "import bcrypt; print(bcrypt.hashpw(b'~{password}', bcrypt.gensalt()))"
    npx supabase link --project-ref ~[lower 20] -p ~{password}
    keytool -list -keystore release.jks -storepass ~{letters}
    grep -rn '~{alnum 32}' src/
""")
_ERROR_LINES = shapes(r"""
    stripe.error.AuthenticationError: Expired API Key provided: sk_live_~{alnum 48}
    fatal: unable to access 'https://ada:glpat-~{url 20}@git.example.org/shop.git/': URL returned error: 403
    MongoParseError: Invalid connection string "mongodb+srv://ada:~{password}@cluster0.example.org"
    httpx.HTTPStatusError: Client error '400 Bad Request' for url 'https://api.example.org/v1/models?key=AIza~{url 35}'
    httpx.LocalProtocolError: Illegal header value b'Bearer ~{alnum 48} '
    subprocess.TimeoutExpired: Command '['sshpass', '-p', '~{letters}', 'ssh', 'build']' timed out after 30 seconds
    error: unrecognized arguments: --api-token ~{alnum 32}
    E   assert {'user': 'ada', 'password': '~{password}'} == {'user': 'ada'}
    ValueError: invalid literal for int() with base 10: '~{password}@db'
    TypeError [ERR_INVALID_URL]: Invalid URL: redis://:~{alnum 24}@cache:port
    java.sql.SQLException: No suitable driver found for jdbc:postgresql://db/shop?user=app&password=~{letters}
    fatal: [web]: FAILED! => {"cmd": "vault login hvs.~{alnum 24}", "rc": 2}
    telegram.error.InvalidToken: The token `~[digits 10]:AA~{url 33}` was rejected by the server.
    bash: export: `~{alnum 24}==': not a valid identifier
    make: *** [Makefile:12: deploy] Error 1: flyctl deploy --access-token fo1_~{url 43}
    Error: could not detect network (url="https://eth-mainnet.example.org/v2/~{url 32}", code=NETWORK_ERROR)
""")
HELD_OUT = _VENDORS + _FILES + _COMMANDS + _LOGS + _SENTENCES
HELD_OUT_WORK = _AGENTS_COMMANDS + _ERROR_LINES
