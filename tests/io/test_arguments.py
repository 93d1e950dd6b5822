import argparse
import json

import pytest

from ushapelet import InputError
from ushapelet_app.commands.reading import (
    add_reading_arguments,
    describe_reading,
    read_from_arguments,
)

TABLE = "date,a,b,c\n01/02/2024,1,5,0\n02/02/2024,,6,0\n03/02/2024,3,8,0\n"


def run(*arguments):
    parser = argparse.ArgumentParser()
    add_reading_arguments(parser)
    return read_from_arguments(parser.parse_args(list(map(str, arguments))))


def test_flags_correct_the_reading(write):
    flags = ["--day-first", "--as-channels", "--value-column", "a", "--value-column", "3"]
    facts = json.loads(json.dumps(describe_reading(run(write(TABLE), *flags))))
    assert (facts["series"], facts["channels"], facts["missing"]) == (1, ["a", "b"], 1)
    assert (facts["start"], facts["rate"]) == ("2024-02-01T00:00:00", 1 / 86_400)


def test_a_needed_choice_names_its_flags(write):
    with pytest.raises(InputError, match="--day-first or --no-day-first"):
        run(write(TABLE))
