"""Shapes written after the masker was frozen. Whoever changes the masker for one of them writes a new set."""

from tests.support.credentials import shapes

HELD_OUT = shapes(r"""
    Render gave me rnd_~{alnum 28}
    PostHog shows phx_~{alnum 43}
    sgp_~{hex 16}_~{hex 40}
    squ_~{hex 40} fails in Sonar
    AKCp~{alnum 69}
    the HubSpot one is pat-na1-~{hex 8}-~{hex 4}-~{hex 4}-~{hex 4}-~{hex 12}
    Mistral gave me ~{alnum 32}
    csk-~{lower 48}
    snyk auth ~{hex 8}-~{hex 4}-~{hex 4}-~{hex 4}-~{hex 12}
    vault operator unseal ~{base64 44}
    KC_DB_PASSWORD: ~{letters}
    NEO4J_AUTH=neo4j/~{letters}
    TF_VAR_db_password=~{letters} terraform plan
    ARG NPM_TOKEN=~{lower 20}
    [client]¶user=ada¶password="~{letters}"
    "ConnectionStrings": {"Db": "Host=db;Uid=ada;Pwd=~{letters};"}
    gradle publish -PsigningPassword=~{letters}
    storePassword '~{letters}'
    val apiSecret = "~{lower 16}"
    #define WIFI_PASS "~{letters}"
    os.environ["SERVICE_TOKEN"] = "~{lower 20}"
    redis.Redis(host="cache", password="~{letters}")
    new Pool({ user: 'ada', password: '~{letters}' })
    ldap.simple_bind_s("cn=ada", "~{password}")
    <input type="password" value="~{password}">
    <ClientSecret>~{url 20}</ClientSecret>
    snmpwalk -v2c -c ~{letters} switch1
    sqlplus ada/~{password}@orcl
    unrar x -p~{password} a.rar
    wget --http-password=~{letters} https://example.org
    curl -d '{"refresh_token":"~{lower 30}"}' https://example.org
    curl -H "Ocp-Apim-Subscription-Key: ~{hex 32}" https://example.org
    git clone https://oauth2:~{url 20}@example.org/a.git
    socks5://ada:~{letters}@proxy:1080
    https://example.org/callback?code=~{url 32}&state=1
    username ada secret 0 ~{password}
    1. Username: ada¶2. Password: ~{letters}
    the temporary password I got was ~{password}
    try ~{password} if it asks for a password
    la contraseña es ~{password}
    our backup codes are ~{digits 8} and ~{digits 8}
    > -----BEGIN PGP ~[pem] BLOCK-----¶>¶> ~{base64 64}¶> ~{base64 20}
    <RSAKeyValue><D>~{base64 170}==</D></RSAKeyValue>
    Account.from_key("~{hex 64}")
    address,key¶0x~[hex 40],0x~{hex 64}
    S~{upper 55}
    edsk~{base58 50}
    Recovery words:¶~{words 12}
    {"phrase": "~{words 24}"}
    openssl rand gave ~{base64 32}
""")
