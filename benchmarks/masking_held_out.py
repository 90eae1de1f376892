"""Shapes written after the masker was frozen. Whoever changes the masker for one of them writes a new set."""

from tests.support.credentials import shapes

HELD_OUT = shapes(r"""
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
    wpa_passphrase=~{words 4}
    set "FTP_PWD=~{letters}"
    Environment="GRAFANA_ADMIN_PASSWORD=~{letters}"
    terraform apply -var 'master_password=~{letters}'
    az ad sp login --client-secret ~{url 24}
    gpg --batch --passphrase '~{words 5}' -d a.gpg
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
""")
