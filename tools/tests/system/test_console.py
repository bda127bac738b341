"""Lines of progress."""

from benchwhy.system import console


def test_a_secret_in_a_fact_is_hidden_and_the_words_after_a_name_are_not(capsys):
    console.say(
        "{case}: {state}. {time_left}", case="Login.checkPassword", state="pair 1", time_left="-Dpassword=hunter2"
    )
    assert capsys.readouterr().err == "Login.checkPassword: pair 1. -Dpassword=***\n"
