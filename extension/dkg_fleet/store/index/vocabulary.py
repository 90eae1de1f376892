"""Lists of words. Stop words, irregular forms and particles shape the index: see `terms`."""

# ruff: noqa: RUF001 (the Cyrillic letters are meant)
from __future__ import annotations

_STOP_WORDS = """
a about after again all also am an and any are as at be because been before being both but by can could did do does
doing don ever for from get give got had has have he her hers him his how i if in into is it its just keep ll m many me
much my no not of on or other our out please re s she should so some t than that the their them then there these they
this those to too up us ve was we were what when where which while who why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

_IRREGULAR_FORMS = """
begin began begun, break broke broken, bring brought, build built, buy bought, catch caught, child children,
choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten, feel felt, find found,
fly flew flown, freeze froze frozen, go went gone goes going, grow grew grown, hear heard, hide hid hidden, hold held,
know knew known, lose lost, make made, meet met, pay paid, person people, run ran, say said, see saw seen, sell sold,
send sent, speak spoke spoken, spend spent, take took taken, teach taught, tell told, think thought,
throw threw thrown, use used using, win won, write wrote written
"""
IRREGULAR_FORMS = {form: forms[0] for forms in map(str.split, _IRREGULAR_FORMS.split(",")) for form in forms[1:]}

_KOREAN_PARTICLES = """
입니다 인가요 이에요 합니다 에서 에게 한테 으로 부터 까지 보다 처럼 예요 이다 은 는 이 가 을 를 에 의 로 와 과 도 만 랑
"""
KOREAN_PARTICLES = tuple(_KOREAN_PARTICLES.split())
"""Longest first."""

COMMON_WORDS = """
able actually add ago ahead almost along already always another anything around ask away back bad best better between
bit call cannot change check clear code come continue could current day didn different doesn done down during each easy
else end enough even every everything example explain far few file find fine first fix following function go good great
happen hello help here hey hi idea instead isn kind know last later least left less let like likely line little long
look lot make may maybe mean might more most must name need never new next nice nothing now off often ok okay old once
one only over own part people possible pretty problem put question quick quite rather ready really right same say see
seem set short show simple since small something soon start still stop such sure take tell thank thing think though
three through time today try turn two type under until use very want way well whether whole without work write wrong
yes yet
according across afterwards against ages agree although among anybody anyone anyway anywhere apart appear behind
believe beside beyond cope despite either ever everybody everyone everywhere exactly except glad got however itself
lately meant mention neither nobody none nor obviously otherwise perhaps please probably proper properly several
since somebody somehow someone sometimes somewhere suppose suspect themselves therefore together toward twice unless
upon useless usually whatever whenever wherever within wonder yourself
afternoon evening longer morning redo shorter sound undo
gets getting gave given gives giving keeping keeps
aren couldn d hadn hasn haven shouldn wasn weren wouldn
above alone avoid become briefly couple deliberately earlier entire extra fair fewer further guess having including
nearly obvious ordinary others ours plus regardless roughly simply slightly stuff theirs whichever whose worse worth

aber auch auf aus bei das dem den der des die ein eine einen es fur hat ich im ist kann mit nicht oder sich sie sind
und von wann warum welche wer wie wir wird wo zu zum
au avec ce cette comment dans de du elle en est et il je la le les ne nous ou par pas pour qu que quel quelle qui se
sont sur un une vous
al como con cual cuando del donde el esta las lo los para por son su una y
ao com da dos em nao o onde qual um uma
che di dove gli non per sono
без был где для до его есть из или как какой когда кто мы на не но он от по при так что это я в и к с у
और का कि की के को क्या कहाँ कैसे कौन था पर में मैं यह वह से हम है हैं
إلى أين على عن في كيف ما من هذا هل هو هي
什么 怎么 哪里 我们 可以 一个 这个 如何 です ます ですか ください どこ ある する
무엇 어디 어떻게 언제 우리
"""
"""Words that help to rank, but do not show that two texts are about the same thing. Without accents."""

RELATED_WORDS = """
database db: postgres postgresql mysql mariadb sqlite mongodb redis dynamodb cassandra clickhouse
language: python typescript javascript rust java kotlin ruby golang swift php
framework: react vue angular svelte django flask fastapi rails spring
cloud: aws gcp azure
os: linux macos windows ubuntu debian ios android
editor ide: vim neovim emacs vscode intellij
shell: bash zsh fish powershell
queue broker: kafka rabbitmq nats sqs
ci pipeline: jenkins buildkite circleci
monitoring metrics: prometheus grafana datadog
kubernetes k8s
postgres postgresql
production prod
development dev
environment env
repository repo
directory folder dir
image picture photo
configuration config settings
documentation docs readme
dependency library package
authentication auth login sso
credential secret password token
certificate cert tls ssl
pr pull
review reviewer approve approval
own owner maintain maintainer responsible
deploy release ship rollout
error exception failure fail crash reject
incident outage postmortem
delete remove drop purge
retention retain kept expire
limit maximum max quota
big large larger size
parallel concurrent concurrency
send sent
write written wrote
build built
run ran
prefer like favorite favourite
cost price budget
"""
"""A question's word before the colon also finds the rest of its line. After the colon are examples, which do not."""

ROUTINE_WORDS = """
behavior behaviour branch comment commit diff docstring error existing expect fail lint linter locally method module
output pass repo result return run suite test update use
"""
"""Words of any coding session. They do not tell one of its subjects from another."""

INSTRUCTION_WORDS = """
add answer ask branch brief bug case cause change check code commit convention dependency deps diagnose diff draft edit
existing explain fail finish first fix fixture follow guess integration investigate library lint list merge minimal mock
package pattern plan pr prod production push read refactor regression relevant reply review root run sentence show small
step stop style suite summarise summarize summary test touch typecheck unit unrelated walk workaround write
"""
"""Those of "keep the diff small, and add tests", which may follow a request on any subject."""

TASK = (
    r"(?:^|[.!?:,] )(?:(?:ok|okay|now|please|can you|could you|let's|lets),? )*(?:add|build|create|write|implement"
    r"|fix|generate|move|migrate|bump|upgrade|update|refactor|rename|set up|work out|investigate|look (?:at|into)"
    r"|review|show|send|store|log|validate|compute|convert|import|parse|schedule|support|hook up|design|draft"
    r"|explain|make|put|(?:we|i) (?:need|want)|help me)\b"
)
"""A pattern for a request to do something, in lower case."""
