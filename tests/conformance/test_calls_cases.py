from conformance.rule_runners import check


def test_calls(calls_case):
    check(calls_case)


def test_responses(responses_case):
    check(responses_case)
