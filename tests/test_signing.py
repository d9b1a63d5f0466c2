"""SigV4, against a published vector and against moto's signature check."""

import asyncio
import datetime
import json
import os
import subprocess
import sys
import threading
import time

import botocore.auth
import botocore.session
import pytest
from botocore.awsrequest import AWSRequest
from botocore.credentials import DeferredRefreshableCredentials

import llmvendor
from llmvendor.executor.http import signing
from llmvendor.executor.http.credentials import Credentials
from llmvendor.executor.http.signing import find_signer
from llmvendor.executor.http.transport import Address
from server import Reply
from support import eventually, free_port, offline, plan_of

ANSWER = {"output": {"message": {"content": [{"text": "a"}]}}, "stopReason": "end_turn"}


def keyless(vendor):
    return llmvendor.compile_string(
        f'<llm name="a" retries="0">{vendor}<models><model name="us.amazon.nova-lite-v1:0"/></models></llmvendor></llm>'
    )


def use_credentials(monkeypatch, key_id, secret):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", key_id)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", secret)


def test_a_secret_key_is_masked_before_it_has_signed_anything(monkeypatch):
    use_credentials(monkeypatch, "TESTID", "a-secret-that-is-long-enough")
    with llmvendor.connect(keyless('<llmvendor type="bedrock">')) as llm:
        assert llm.masked("it is a-secret-that-is-long-enough") == "it is ********"


def test_the_known_vector(monkeypatch):
    use_credentials(monkeypatch, "TESTID", "testsecret")
    monkeypatch.setattr(signing, "gmtime", lambda: time.gmtime(1798761600))
    plan = keyless('<llmvendor type="bedrock">')
    credentials = Credentials(plan, None)
    address = credentials.address(plan.default_model, False)
    signed = find_signer(plan.http.signing, credentials).sign(address, b"{}")
    assert dict(signed.headers)["Authorization"].endswith(
        "12bb75d06676f5341506b575a6aab6bc9633778d9634beafadf296856b9feceb"
    )


def test_who_gets_a_signature(monkeypatch):
    with pytest.raises(llmvendor.SecretUnresolved):
        offline(keyless('<llmvendor type="bedrock">'))
    use_credentials(monkeypatch, "TESTID", "testsecret")
    assert plan_of("bedrock").http.signing is None
    gateway = '<llmvendor type="bedrock" endpoint="https://llm.test/model/%model%/converse">'
    assert keyless(gateway).http.signing is None
    assert keyless(gateway + '<signing service="bedrock" region="eu-west-1"/>').http.signing.region == "eu-west-1"


def test_moto_takes_the_right_secret_only(monkeypatch):
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    moto = subprocess.Popen(
        command,
        env=os.environ | {"INITIAL_NO_AUTH_ACTION_COUNT": "3"},
        stderr=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
    )
    try:
        eventually(lambda: b"Running on" in moto.stderr.readline(), 60)
        use_credentials(monkeypatch, "setup", "setup")
        iam = botocore.session.Session().create_client("iam", "us-east-1", endpoint_url=f"http://127.0.0.1:{port}")
        iam.create_user(UserName="u")
        policy = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}
        iam.put_user_policy(UserName="u", PolicyName="p", PolicyDocument=json.dumps(policy))
        key = iam.create_access_key(UserName="u")["AccessKey"]
        plan = keyless(f'<llmvendor extends="bedrock-claude" endpoint="http://127.0.0.1:{port}/model/%model%/invoke">')
        statuses = []
        for secret in (key["SecretAccessKey"], "wrong"):
            use_credentials(monkeypatch, key["AccessKeyId"], secret)
            # Moto's reply has no answer in it, so even the accepted call ends in an error.
            with llmvendor.connect(plan) as llm, pytest.raises(llmvendor.LLMError) as caught:
                llm.interact("hi")
            statuses.append(caught.value.status)
        assert statuses == [200, 403]
    finally:
        moto.kill()
        moto.communicate()


def test_credentials_are_refreshed_off_the_event_loop(monkeypatch):
    threads = []

    def refresh():
        threads.append(threading.current_thread())
        return {"access_key": "NEWID", "secret_key": "s", "token": "t", "expiry_time": "2999-01-01T00:00:00Z"}

    expiring = DeferredRefreshableCredentials(refresh, "test")
    monkeypatch.setattr(botocore.session.Session, "get_credentials", lambda _: expiring)
    llm, transport = offline(keyless('<llmvendor type="bedrock">'), ANSWER)
    for _ in range(2):
        assert asyncio.run(llm.acomplete("hi")).text == "a"
        assert "Credential=NEWID/" in dict(transport.address.headers)["Authorization"]
    assert [thread is threading.main_thread() for thread in threads] == [False]


@pytest.mark.parametrize(
    "url",
    [
        "https://llm.test/model/arn%3Aaws%3Abedrock%3A1%2Fa.b/converse",
        "https://LLM.test:443/a//b/../c/?z=1&a=%20&a-b=2&flag",
        "http://[::1]:8080",
    ],
)
def test_signatures_are_those_of_botocore(monkeypatch, url):
    use_credentials(monkeypatch, "TESTID", "testsecret")
    monkeypatch.setenv("AWS_SESSION_TOKEN", "a/token+of=a-session")
    monkeypatch.setattr(signing, "gmtime", lambda: time.gmtime(1798761600))
    monkeypatch.setattr(botocore.auth, "get_current_datetime", lambda: datetime.datetime(2027, 1, 1))
    plan, headers = keyless('<llmvendor type="bedrock">'), {"X-Trace": " a   b ", "User-Agent": "me", "Accept": "*/*"}
    signer = find_signer(plan.http.signing, Credentials(plan, None))
    ours = signer.sign(Address(url, list(headers.items()), (), plan.http), b"{}")
    theirs = AWSRequest("POST", url, headers, b"{}")
    botocore.auth.SigV4Auth(botocore.session.Session().get_credentials(), "bedrock", "us-east-1").add_auth(theirs)
    assert dict(ours.headers)["Authorization"] == theirs.headers["Authorization"]


def test_a_rotated_credentials_file_is_read_again(server, tmp_path, monkeypatch):
    def rotate(name):
        (tmp_path / "aws").write_text(
            f"[default]\naws_access_key_id={name}\naws_secret_access_key=s\naws_session_token=t"
        )

    expired = Reply({"message": "expired"}, 403, {"x-amzn-errortype": "ExpiredTokenException"})
    server.answer(lambda request: ANSWER if "Credential=NEW/" in request.headers["authorization"] else expired)
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "aws"))
    rotate("OLD")
    plan = keyless(f'<llmvendor type="bedrock" endpoint="{server.url}/model/%model%/converse">')
    with llmvendor.connect(plan) as early, llmvendor.connect(plan) as late:
        with pytest.raises(llmvendor.Authentication):
            early.interact("hi")
        rotate("NEW")
        assert (early.interact("hi"), late.interact("hi"), len(server.requests)) == ("a", "a", 4)


def test_a_failed_refresh_has_a_cause_and_is_tried_again(monkeypatch):
    failures = [ConnectionError("no answer for wJalrXUtnFEMI/K7MDENG")] * 2

    def refresh():
        if failures:
            raise failures.pop()
        return {"access_key": "NEWID", "secret_key": "s", "token": "t", "expiry_time": "2999-01-01T00:00:00Z"}

    expiring = DeferredRefreshableCredentials(refresh, "test")
    monkeypatch.setattr(botocore.session.Session, "get_credentials", lambda _: expiring)
    monkeypatch.setattr("random.uniform", lambda low, high: 0.001)
    llm, _ = offline(keyless('<llmvendor type="bedrock">'), ANSWER)
    with pytest.raises(llmvendor.SecretUnresolved, match=r"ConnectionError: no answer for \*{8}$"):
        llm.interact("hi")
    assert llm.with_options(retries=1).interact("hi") == "a"
