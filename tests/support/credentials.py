"""Made-up credentials, assembled at run time, in the shapes that the masker was built for.

In a shape, ~{kind length} is a generated secret, and ~[kind length] is generated text that is no secret.
"""

import random
import re
import string

from dkg_fleet.capture.secrets.bip39 import english

ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "alnum": ALNUM,
    "base58": re.sub("[0OIl]", "", ALNUM),
    "base64": ALNUM + "+/",
    "digits": string.digits,
    "hex": "0123456789abcdef",
    "lower": string.ascii_lowercase + string.digits,
    "upper": string.ascii_uppercase + "234567",
    "url": ALNUM + "-_",
}
WORDS = sorted(english())


def generated(rng, kind, length):
    if kind == "words":
        return " ".join(rng.sample(WORDS, length))
    if kind == "letters":  # a password without a digit
        return rng.choice(WORDS) + rng.choice(["fish", "horse", "moon", "berry"])
    if kind == "password":
        return f"{rng.choice(WORDS).title()}{rng.choice('!#%*_-')}{rng.choice(WORDS)}{rng.randrange(10, 9999)}"
    if kind == "pem":
        return "PRIVATE KEY"
    return "".join(rng.choices(ALPHABETS[kind], k=length))


def filled(shape, seed=0):
    """The text, and the secrets in it."""
    rng, secrets = random.Random(f"{seed}{shape}"), []

    def fill(slot):
        value = generated(rng, slot[2], int(slot[3] or 0))
        if slot[1] == "{":
            secrets.append(value)
        return value

    return re.sub(r"~([{\[])(\w+) ?(\d*)[}\]]", fill, shape), secrets


def shapes(block):
    """One a line. A pilcrow is a line break within a shape."""
    return [line.strip().replace("¶", "\n") for line in block.strip().splitlines()]


SECRETS = {
    "Vendors' prefixes": shapes(r"""
        use AKIA~{upper 16} here
        use ghp_~{alnum 36} here
        use glpat-~{url 20} here
        use gsk_~{alnum 52} for Groq
        use sk-ant-api03-~{url 93}AA here
        use sk_live_~{alnum 24} here
        use xoxb-~[digits 12]-~[digits 12]-~{alnum 24} here
        use AIza~{url 35} here
        use npm_~{alnum 36} here
        use SG.~{url 22}.~{url 43} here
        use dop_v1_~{hex 64} here
        use eyJ~[alnum 17].eyJ~{alnum 40}.~{url 43} here
        the bot is ~[digits 10]:AA~{url 33}
        https://api.telegram.org/bot~[digits 10]:AA~{url 33}/getMe
        https://hooks.slack.com/services/T~[upper 8]/B~[upper 10]/~{alnum 24}
        https://discord.com/api/webhooks/~[digits 18]/~{url 68}
    """),
    "Names": shapes(r"""
        API_SERVER_KEY=~{url 43}
        DB_PASS=~{letters}
        export PGPASSWORD='~{password}'
        GITHUB_TOKEN=~{hex 40}
        ENV DB_PASSWORD ~{letters}
        db:¶  password: ~{letters}¶  port: 5432
        password: |¶  ~{password}
        password: ~{words 4}
        - name: DB_PASSWORD¶  value: ~{letters}
        {"clientSecret": "~{alnum 14}", "a": 1}
        "{\"password\": \"~{letters}\"}"
        <password>~{letters}</password>
        <add key="ApiKey" value="~{hex 32}"/>
        [db]¶password = ~{letters}
        api_key = "~{hex 32}"
        password: str = "~{letters}"
        config["password"] = "~{password}"
        define('DB_PASSWORD', '~{letters}');
        source.setPassword("~{letters}");
        **Password:** ~{letters}
        | Password | ~{password} |
        tool --password ~{letters} --verbose
        tool --api-key=~{hex 32}
        X-Api-Key: ~{hex 32}
        AccountName=a;AccountKey=~{base64 86}==;EndpointSuffix=core.windows.net
        Server=db;User Id=sa;Password=~{password};Encrypt=true
        https://example.org/a?access_token=~{hex 20}&page=2
        machine example.org login ada password ~{letters}
        my password is ~{letters}
        The password for the staging database is ~{password}, thanks
        log in with password ~{password} please
        I changed the password to ~{letters}.
        user: ada pass: ~{letters}
        here is the key: ~{hex 32}
    """),
    "URLs, headers and commands": shapes(r"""
        postgres://app:~{letters}@db/main
        redis://:~{letters}@~{letters}@cache:6379
        https://~{hex 32}@example.org/1
        curl -s -u name:~{letters} https://example.org
        mysql -u root -p~{letters} shop
        sshpass -p ~{letters} ssh host
        docker login -u ada -p ~{password}
        CREATE USER ada IDENTIFIED BY '~{letters}';
        ALTER ROLE ada WITH PASSWORD '~{letters}';
        Authorization: Basic ~{base64 22}==
        Authorization: Token ~{hex 40}
        Cookie: theme=dark; id=~{hex 26}
        requests.get(url, auth=("ada", "~{letters}"))
    """),
    "Key blocks": shapes(r"""
        -----BEGIN RSA ~[pem]-----¶~{base64 64}¶~{base64 12}¶-----END RSA ~[pem]-----
        "-----BEGIN ~[pem]-----\n~{base64 64}\n~{base64 12}\n-----END ~[pem]-----\n"
        -----BEGIN OPENSSH ~[pem]-----¶~{base64 70}¶~{base64 10}
        ~{base64 64}¶~{base64 12}¶-----END EC ~[pem]-----
        Private-Lines: 2¶~{base64 64}¶~{base64 12}¶Private-MAC: ~{hex 40}
    """),
    "Wallets": shapes(r"""
        cast send --private-key 0x~{hex 64}
        0x~{hex 64}
        try ~{hex 64} instead
        sign the transaction with 0x~{hex 64}
        MNEMONIC="~{words 12}"
        my seed phrase is ~{words 12}
        I wrote down: ~{words 24}
        1. ~{words 4}¶2. ~{words 4}¶3. ~{words 4}
    """),
    "Random values": shapes(r"""
        try ~{alnum 32} instead
        try ~{url 43} instead
        ~{base64 40}
        acme_live_~{lower 40}
        https://example.org/hook/~{alnum 32}
    """),
    "Mixed": shapes(r"""
        the Airtable one is pat~{alnum 14}.~{hex 64}
        paste CFPAT-~{url 43} into the box
        Mapbox gave me sk.eyJ~{alnum 50}.~{url 22}
        fly deploy fails with FlyV1 fm2_~{base64 90}
        pscale_tkn_~{url 43}
        re_~{alnum 8}_~{alnum 24} is what Resend shows
        EAA~{alnum 120}
        ~{alnum 14}.atlasv1.~{alnum 67}
        LTAI~[alnum 20] and ~{alnum 30}
        HEROKU_API_KEY: ~{hex 8}-~{hex 4}-~{hex 4}-~{hex 4}-~{hex 12}
        //registry.example.org/:_authToken=~{hex 8}-~{hex 4}-~{hex 4}-~{hex 4}-~{hex 12}
        {"auths": {"registry.example.org": {"auth": "~{base64 28}"}}}
        spring.datasource.password=~{letters}
        $env:SMTP_PASSWORD = "~{password}"
        ConvertTo-SecureString "~{password}" -AsPlainText -Force
        set -gx VAULT_TOKEN ~{lower 24}
        ansible-playbook site.yml -e "ansible_become_pass=~{letters}"
        kubectl create secret generic db --from-literal=password=~{letters}
        helm install db chart --set auth.rootPassword=~{letters}
        keytool -list -keystore a.jks -storepass ~{letters}
        java -Djavax.net.ssl.trustStorePassword=~{letters} -jar a.jar
        smbclient //files/share -U ada%~{password}
        htpasswd -b .htpasswd ada ~{password}
        nmcli dev wifi connect Office password ~{password}
        aws configure set aws_secret_access_key ~{base64 40}
        gh secret set DEPLOY --body "~{alnum 28}"
        variable "db_password" {¶  default = "~{password}"¶}
        :password => '~{letters}',
        cfg := Config{User: "ada", Password: "~{letters}"}
        private static final String SIGNING_SECRET = "~{lower 18}";
        const secret = process.env.JWT_SECRET || "~{password}";
        os.getenv("DB_PASSWORD", "~{letters}")
        <wsse:Password Type="PasswordText">~{letters}</wsse:Password>
        <Resource username="ada" password="~{letters}" maxIdle="4"/>
        POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-~{letters}}
        user,password¶ada,~{password}
        - **Client secret**: `~{url 18}`
        amqps://worker:~{password}@mq.example.org/jobs
        https://a.blob.core.windows.net/c?sv=2022-11-02&sig=~{alnum 20}%2B~{alnum 22}%3D
        otpauth://totp/Acme:ada?secret=~{upper 16}&issuer=Acme
        grant_type=password&username=ada&password=~{letters}
        PRIVATE-TOKEN: ~{url 20}
        Set-Cookie: JSESSIONID=~{hex 32}; Path=/; HttpOnly
        [Interface]¶PrivateKey = ~{base64 43}=
        the wifi password's ~{letters}, by the way
        use ~{password} as the password
        you can log in as admin / ~{password}
        Das Passwort lautet ~{password}
        my card PIN is ~{digits 4}
        key: |¶  -----BEGIN ENCRYPTED ~[pem]-----¶  ~{base64 64}¶  ~{base64 20}¶  -----END ENCRYPTED ~[pem]-----
        +-----BEGIN DSA ~[pem]-----¶+~{base64 64}¶+~{base64 8}
        {"kty": "EC", "crv": "P-256", "d": "~{url 43}"}
        accounts: ["0x~{hex 64}"]
        new ethers.Wallet("0x~{hex 64}", provider)
        import K~{base58 51} into Electrum
        xprv~{base58 107}
        Phantom exported ~{base58 88}
        restore from these¶~{words 6}¶~{words 6}¶~{words 6}
        Wallet.fromPhrase('~{words 15}')
        Doppler printed dp.sa.~{alnum 43}
        my Pinecone one is pcsk_~{alnum 6}_~{alnum 62}
        CircleCI rejects CCIPAT_~{alnum 22}_~{hex 40}
        bkua_~{hex 40} is from Buildkite
        sl.~{url 130}
        Netlify shows nfp_~{alnum 36}
        cargo login cio~{alnum 32}
        dotnet nuget push a.nupkg -k oy2~{lower 43}
        ops_eyJ~{alnum 150}
        dt0c01.~[upper 24].~{upper 64}
        Cloudflare gave me ~{url 40}
        wandb login ~{hex 40}
        kubeadm join 10.0.0.1:6443 --token ~{lower 6}.~{lower 16}
        ngrok config add-authtoken ~{alnum 27}_~{alnum 21}
        MINIO_ROOT_PASSWORD=~{letters}
        SECRET_KEY_BASE=~{hex 128}
        APP_KEY=base64:~{base64 43}=
        SECRET_KEY = 'django-insecure-~{lower 20}(#~{lower 20}'
        environment:¶  - RABBITMQ_DEFAULT_PASS=~{letters}
        stringData:¶  admin-password: ~{password}
        client-key-data: ~{base64 120}
        bindpw ~{password}
        rootpw: ~{letters}
        set "FTP_PWD=~{letters}"
        Environment="GRAFANA_ADMIN_PASSWORD=~{letters}"
        terraform apply -var 'master_password=~{letters}'
        az ad sp login --client-secret ~{url 24}
        ssh-keygen -t ed25519 -N "~{password}" -f id
        rabbitmqctl add_user worker ~{password}
        net user ada ~{password} /add
        lftp -u ada,~{password} ftp.example.org
        DriverManager.getConnection(url, "ada", "~{password}");
        let api_token: &str = "~{lower 24}";
        $config['smtp_pass'] = '~{letters}';
        {:db/password "~{password}"}
        await page.fill('#password', '~{password}');
        headers = {"X-Auth-Token": "~{hex 32}"}
        <property name="hibernate.connection.password">~{letters}</property>
        <key>APIToken</key>¶<string>~{lower 20}</string>
        | service | user | password |¶|---|---|---|¶| db | ada | ~{password} |
        > Admin password: *~{password}*
        mongodb+srv://ada:~{password}@cluster0.example.org/db
        host=db dbname=shop user=ada password=~{letters} sslmode=require
        https://mainnet.infura.io/v3/~{hex 32}
        https://maps.example.org/api?q=zurich&apikey=~{lower 20}
        Proxy-Authorization: Basic ~{base64 24}
        the creds are ada:~{password}
        IT reset my password, it is now ~{password}
        The passphrase for the backup disk is "~{words 4}".
        ~{letters} is the root password
        mon mot de passe est ~{password}
        key = ("-----BEGIN RSA ~[pem]-----\n"¶  "~{base64 64}\n"¶  "~{base64 16}\n"¶  "-----END RSA ~[pem]-----")
        -----BEGIN EC ~[pem]----- ~{base64 64} ~{base64 30} -----END EC ~[pem]-----
        Account #0: 0x~[hex 40] (10000 ETH)¶Private Key: 0x~{hex 64}
        DEPLOYER=~{hex 64}
        suiprivkey1~{lower 59}
        ed25519:~{base58 88}
        ganache -m "~{words 12}"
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
    """),
    "Quoted after a space": shapes(r"""
        #define API_SECRET "~{letters}"
        keyPassword "~{letters}" // release
        it takes the password '~{letters}' at the prompt
    """),
    "Programs' arguments": shapes(r"""
        cqlsh db -u ada -p ~{letters}
        ssh-keygen -t ed25519 -N ~{letters}
        security add-generic-password -a ada -s db -w ~{letters}
        openssl enc -aes-256-cbc -k ~{letters} -in a
        plink ada@host -pw ~{letters}
        xfreerdp /u:ada /p:~{letters} /v:host
        mysqladmin -u root password ~{letters}
        rabbitmqctl change_password worker ~{letters}
        wpa_passphrase "Home Office" ~{letters}
        htpasswd -nbB ada ~{letters}
        mosquitto_passwd -b passwords ada ~{letters}
        mc alias set local http://localhost:9000 ada ~{letters}
        lftp -u ada,~{letters} ftp.example.org
        expdp ada/~{letters} schemas=shop
    """),
    "Commands that store a secret": shapes(r"""
        gh secret set DB_PASS --body ~{letters}
        gh secret set DB_PASS --repo acme/shop -b "~{letters}"
        echo -n "~{letters}" | gcloud secrets create db --data-file=-
        printf '%s' ~{letters} | npx wrangler secret put DB
        npm config set //npm.example.org/:_authToken ~{letters}
        poetry config pypi-token.pypi ~{letters}
        poetry config http-basic.internal ada ~{letters}
        aws ssm put-parameter --name /shop/db --value ~{letters} --type SecureString
        aws secretsmanager create-secret --name db --secret-string ~{letters}
        az keyvault secret set --vault-name shop --name db --value ~{letters}
        kubectl create secret generic shop --from-literal=db=~{letters} --from-literal=mail=~{letters}
        fly secrets set DB=~{letters} MAIL='~{letters}'
        vault kv put secret/shop db=~{letters}
        vault login s.7~{lower 23}
        dotnet user-secrets set "Shop:Db" ~{letters}
        pulumi config set --secret db ~{letters}
        pulumi config set db ~{letters} --secret
        ansible-vault encrypt_string --vault-id prod ~{letters} --name db
    """),
    "Commands and URLs as errors repeat them": shapes(r"""
        Command '['mysql', '-uroot', '-p~{letters}']' returned non-zero exit status 1.
        test: ["CMD", "redis-cli", "-a", "~{letters}", "ping"]
        spawnargs: [¶  'deploy',¶  '--password',¶  '~{letters}'¶]
        ['curl', '-u', 'ada:~{letters}', 'https://example.org']
        Could not parse URL from string 'postgres//app:~{letters}@db/app'
    """),
    "Keys that look like ids": shapes(r"""
        the API key they sent me yesterday was ~{hex 8}-~{hex 4}-~{hex 4}-~{hex 4}-~{hex 12}
        here is the token that fails: ~{hex 40}
        my key (the new one) is ~{hex 40}
        ~{hex 8}-~{hex 4}-~{hex 4}-~{hex 4}-~{hex 12} is my Postmark token
        use ~{hex 40} as the API key
    """),
    "Passwords of what has a harmless key": shapes(r"""
        EMAIL_HOST_PASSWORD = '~{lower 4} ~{lower 4} ~{lower 4} ~{lower 4}'
        REDIS_CACHE_PASSWORD=~{letters}
        DB_PRIMARY_PASS=~{letters}
        NEXT_SECRET=~{letters}~{digits 3}
    """),
    "Passphrases without quotes": shapes(r"""
        PASSPHRASE=~{letters} ~{letters}
        WIFI_PASSWORD=~{letters} ~{letters} ~{letters} # upstairs
        ssl.key.password = ~{letters} of the ~{letters}
        JWT_SECRET=my ~{letters} ~{letters}
        I set BORG_PASSPHRASE=~{letters} ~{letters} ~{letters}
    """),
}

HARMLESS = shapes(r"""
    Then vault login fails, and dotnet user-secrets set is what ansible-vault encrypt_string replaces.
    Run `fly secrets set DB=$DB` first. Then set LOG_LEVEL=debug and PORT=8080 in fly.toml.
    Use pulumi config set --secret for the database. After the vault login 403 errors came back.
    gh secret set DB < file, then git checkout -b deploy
    Use fly secrets set to change it, with region=fra1 maybe
    kubectl create secret generic shop --from-file=./id.pem --dry-run=client
    aws secretsmanager create-secret --secret-string file://db.json
    commit ~[hex 40]
    image@sha256:~[hex 64]
    transaction hash 0x~[hex 64]
    {"transactionHash": "0x~[hex 64]", "blockHash": "0x~[hex 64]"}
    The SHA-256 of the file is:¶~[hex 64]
    digests:¶  - ~[hex 64]¶  - ~[hex 64]
    ~[hex 64]  release.tar.gz
    --hash=sha256:~[hex 64]
    checksum = "~[hex 64]"
    https://basescan.org/tx/0x~[hex 64]
    /var/lib/docker/overlay2/~[hex 64]/diff
    "integrity": "sha512-~[base64 86]=="
    example.org/mod v1.2.0 h1:~[base64 43]=
    send it to 0x~[hex 40]
    token: 0x~[hex 40]
    ~[hex 8]-~[hex 4]-4~[hex 3]-a~[hex 3]-~[hex 12]
    /ip4/10.0.0.1/tcp/9090/p2p/12D3KooW~[base58 44]
    ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI~[base64 43] ada@laptop
    -----BEGIN CERTIFICATE-----¶~[base64 64]¶-----END CERTIFICATE-----
    It starts with -----BEGIN RSA ~[pem]----- and then has the key.
    password = os.environ["PW"]
    connect(user=user, password=password)
    const token = await getToken(request);
    self.api_key = config.api_key
    def login(password: str, token: Token | None = None):
    password = input("Password: ")
    password: "{{ vault_db_password }}"
    DB_PASSWORD=${DB_PASSWORD}
    API_KEY=<your-api-key>
    API_KEY=your_api_key_here
    DB_PASSWORD=¶DB_HOST=localhost
    PASSWORD_FILE=/run/secrets/db
    postgres://app:$PASSWORD@db/main
    Command '['mkdir', '-p', 'build']' returned non-zero exit status 1.
    "required": ["username", "password", "email"]
    docker run -u 1000:1000 -p 8080:80 image
    ssh deploy@web01 as the admin user of Ubuntu2204, see fleet#1234
    the token bug was fixed in ~[hex 40]
    ~[hex 40] Refresh the token before it expires
    the primary key of that row is ~[hex 8]-~[hex 4]-~[hex 4]-~[hex 4]-~[hex 12]
    token expired for user ~[hex 8]-~[hex 4]-~[hex 4]-~[hex 4]-~[hex 12]
    invalid token, request_id=~[hex 8]-~[hex 4]-~[hex 4]-~[hex 4]-~[hex 12]
    secret "registry" not found
    print("Your password ", hint, "is weak")
    secret = raw as string
    net user ada /delete
    ssh-keygen -t ed25519 -N "" -f id
    max_tokens=100000000
    The password is required, and the token is expired.
    The password is stored in the keychain.
    Password: must be at least 12 characters
    Use the --password flag to give it.
    A seed phrase is a list of words that you should never show to any other person at all
    AbstractSingletonProxyFactoryBean and test_x509_v3_certificate_builder_2
    src/main/java/com/example/HTTPServerV2/Utf8JsonReader.java
    numpy-2.1.0-cp311-cp311-manylinux_2_17_x86_64.whl
""")
