def test_steps_are_recalled_until_a_person_gives_a_verdict(human, agent):
    assert agent.refused("guide Signup") == "Test guides are off.\nNext: plantrack testcheck on"
    human("testcheck on")
    agent.do("guide Signup", "step g1 open the menu --expect three tabs", "step g1 submit")

    assert agent.refused("check s1 ok").startswith("Only a person may give a verdict")
    assert human.refused("check s2 ko").startswith("A reason is required.")
    assert human.block[1:] == [
        "- s2 submit (agent)",
        "- s1 open the menu (agent) | expect: three tabs",
    ]
    agent("check s1 ok --de phone: all good")
    human("check s2 ko nothing happens")

    assert human.block == []
    assert human("guide g1").splitlines()[1:] == [
        "  s1 [ok] open the menu (agent) | expect: three tabs | relayed: phone: all good",
        "  s2 [ko] submit (agent) | why: nothing happens",
    ]


def test_turning_guides_off_hides_the_steps_and_deletes_nothing(human):
    human.do("testcheck on", "guide Signup", "step g1 submit", "testcheck off")
    assert human.block == []

    human("testcheck on")
    assert human.block[1] == "- s1 submit"
