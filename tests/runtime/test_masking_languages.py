"""A secret after its word in other languages. The sentences are model-written."""

# ruff: noqa: RUF001
import pytest
from dkg_fleet.capture.masking import MASK, masked

from tests.support.credentials import filled, shapes

# Each states its value so plainly that even a word can only be the password.
STATED = shapes("""
    мой пароль: %s
    ПАРОЛЬ = %s
    Пароль от базы — %s, логин ada
    с паролем %s
    **Пароль:** %s
    пароль «%s» не подходит
    мій пароль це %s
    密码是%s，请登录
    数据库密码：%s。
    密碼為%s
    我把密码改成%s
    パスワードは%sです
    パスワード「%s」でログイン
    비밀번호는 %s입니다
    비번: %s
    mi contraseña es %s
    La contraseña del servidor es %s.
    a senha é %s
    palavra-passe: %s
    Mot de passe : %s
    le mot de passe du serveur est %s
    Das Datenbankpasswort lautet %s.
    Kennwort für den Server: %s
    la password è %s
    mijn wachtwoord is %s
    moje hasło to %s
    heslo je %s
    ŞİFRE: %s
    كلمة المرور هي %s
    كلمة السر: %s
    मेरा पासवर्ड %s है
    mật khẩu của tôi là %s
    kata sandinya adalah %s
    הסיסמה היא %s
    رمز عبور من %s است
    รหัสผ่านคือ%s
    lösenordet är %s
    passordet er %s
    adgangskoden er %s
    salasanani on %s
    ο κωδικός είναι %s
    password 是 %s
""")
MENTIONED = shapes("""
    введи пароль %s и нажми Enter
    Пароль:¶%s
    密码%s登录不了
    şifrem %s ama olmuyor
    zaloguj się hasłem %s proszę
    het wachtwoord dat ik gebruik is %s volgens mij
    la clave es %s
""")
TOKENS = shapes("""
    токен: %s
    секрет приложения — %s
    令牌是%s
    API密钥：%s
    トークンは%sです
    토큰은 %s입니다
    le jeton est %s
    el token es %s
    der API-Schlüssel lautet %s
    ключ API: %s
""")
INNOCENT = shapes("""
    Я забыл пароль, как его сбросить?
    Пароль должен быть длиннее 12 символов.
    Пароль: неверный
    пароль от Gmail не подходит
    Пароль хранится в config.yaml
    пароль — это секрет
    Нужен пароль 12-значный
    сменить пароль postgres
    password = input("Введите пароль: ")
    Пароль: ${DB_PASSWORD}
    Первичный ключ: user_id_2024
    Токен истекает через 3600 секунд
    密码是必填项，长度至少8位
    密码加密方式是bcrypt
    密码使用SHA256加密
    密码：请联系管理员
    パスワードは8文字以上です
    キーボードはHHKB2です
    비밀번호는 8자 이상이어야 합니다
    암호화는 AES256입니다
    Das Passwort ist falsch.
    Das Passwort ist abgelaufen.
    Passwort ändern: Einstellungen
    La contraseña es incorrecta.
    La clave primaria es customer_id
    Le mot de passe est obligatoire.
    Le mot de passe est trop court.
    A senha é inválida.
    La password è scaduta.
    Het wachtwoord is verlopen.
    Hasło jest wymagane.
    Şifre yanlış.
    Lösenordet är felaktigt.
    kata sandi salah
    mật khẩu là bắt buộc
    كلمة المرور غير صحيحة
    Put the token on build2024a
    She is on parole, sanding is done
    Cambia tu contraseña en: https://example.org/reset2
""")


def made_up(kind, length=0):
    return filled(f"~{{{kind} {length}}}")[0]


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        *((one, made_up("letters")) for one in STATED),
        *((one, made_up("digits", 6)) for one in STATED),
        *((one, secret) for one in STATED + MENTIONED for secret in (f"{made_up('letters')}7", made_up("password"))),
        *((one, made_up("hex", 24)) for one in TOKENS),
        ("пароль: %s", "солнышко"),
        ("мой пароль %s", "Солнышко2024"),
        pytest.param("пароль: %s", "ab1" * 200, id="long"),
    ],
)
def test_only_the_secret_goes(sentence, secret):
    assert masked(sentence % secret, []) == sentence % MASK


@pytest.mark.parametrize("sentence", INNOCENT)
def test_talk_of_a_secret_stays(sentence):
    assert masked(sentence, []) == sentence
