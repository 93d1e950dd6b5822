"""A damaged file is read, or refused with an InputError. FUZZ_ROUNDS=5000 looks harder."""

import io
import os
import random
import re
import zipfile
from contextlib import suppress

import numpy as np
import pytest

from ushapelet import InputError
from ushapelet.io import read

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "40"))
NUMBERS = np.random.default_rng(0).normal(size=(6, 12)).round(2)
ROWS = [",".join(map(str, row)) for row in NUMBERS]
WIDE = "id,label," + ",".join(f"t{i}" for i in range(12)) + "\n"
WIDE += "".join(f"s{i},{'ab'[i % 2]},{row}\n" for i, row in enumerate(ROWS))


def packed(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def zipped(file):
    with zipfile.ZipFile(file, "w") as archive:
        for index, row in enumerate(ROWS):
            member = zipfile.ZipInfo(f"{'ab'[index % 2]}/{index}.csv")
            archive.writestr(member, "value\n" + row.replace(",", "\n"))


FILES = {
    "wide.csv": WIDE,
    "ucr.tsv": "".join(f"{i % 2},{row}\n" for i, row in enumerate(ROWS)).replace(",", "\t"),
    "long.csv": "id,time,value,label\n"
    + "".join(f"s{i},{t / 2},{x},{i % 2}\n" for (i, t), x in np.ndenumerate(NUMBERS)),
    "dated.csv": "Plant 7\n\nDatum;Zeit;Druck (bar);Fluss\n"
    + "".join(
        f"{d + 20}.03.2024;{t:02}:30;{x};{t}\n".replace(str(x), str(x).replace(".", ","))
        for (d, t), x in np.ndenumerate(NUMBERS)
    ),
    "stamped.csv": "timestamp,a,b\n"
    + "".join(
        f"2024-03-3{i % 2}T{t:02}:00:00+01:00,{x},{t}\n"
        for (i, t), x in np.ndenumerate(NUMBERS[:2])
    ),
    "plain.ts": "@problemName x\n@timeStamps false\n@univariate false\n@dimensions 2\n"
    + "@classLabel true a b\n@data\n"
    + "".join(f"{row}:{row}:{'ab'[i % 2]}\n" for i, row in enumerate(ROWS)),
    "stamped.ts": "@problemName x\n@timeStamps true\n@univariate true\n@classLabel true a\n@data\n"
    + "".join(",".join(f"({t},{x})" for t, x in enumerate(row)) + ":a\n" for row in NUMBERS),
    "monash.tsf": "@attribute series_name string\n@attribute start_timestamp date\n"
    + "@frequency daily\n@missing false\n@data\n"
    + "".join(f"T{i}:2020-01-0{i + 1} 00-00-00:{row}\n" for i, row in enumerate(ROWS)),
    "flat.arff": "@relation x\n"
    + "".join(f"@attribute att{i} numeric\n" for i in range(12))
    + "@attribute target {a,b}\n@data\n"
    + "".join(f"{row},{'ab'[i % 2]}\n" for i, row in enumerate(ROWS)),
    "nested.arff": "@relation x\n@attribute series relational\n"
    + "".join(f"@attribute att{i} numeric\n" for i in range(12))
    + "@end series\n@attribute target {a,b}\n@data\n"
    + "".join(f"'{row}\\n{row}',{'ab'[i % 2]}\n" for i, row in enumerate(ROWS)),
    "array.npy": packed(lambda file: np.save(file, NUMBERS)),
    "arrays.npz": packed(lambda file: np.savez(file, X=NUMBERS, y=np.arange(6) % 2, fs=250)),
    "folder.zip": packed(zipped),
}
ODD_WORDS = [
    *("", " ", "?", "nan", "inf", "-1", "0", "1e999", "1e-320", "9" * 30, "1e300", "0x1", "1_0"),
    *("true", "@data", "time", "id", "label", "0000-00-00", "9999-12-31", "25:61", "波", "²"),
    *"\"'(){}:;,\t\n\r\0\\#%",
]


def damaged(content, rng):
    for _ in range(rng.randint(1, 3)):
        cutter = rng.choice([rb"([^\w.]+)", rb"(\n)", rb"()"])
        parts = re.split(cutter, content)
        # Headers are short and decide most, so they are hit as often as all the rest.
        at = rng.randrange(min(len(parts), rng.choice([60, len(parts)])))
        word = rng.choice(ODD_WORDS).encode()
        content = b"".join(
            rng.choice(
                [
                    parts[:at],
                    parts[:at] + parts[at + rng.randint(1, 9) :],
                    parts[: at + 2] + parts[at:],
                    [*parts[:at], word, *parts[at + 1 :]],
                    [*parts[:at], rng.randbytes(1), *parts[at + 1 :]],
                    [word if part == parts[at] and part else part for part in parts],
                ]
            )
        )
    return content


@pytest.mark.parametrize("name", FILES)
def test_only_input_errors_come_out(write, name):
    content = FILES[name].encode() if isinstance(FILES[name], str) else FILES[name]
    assert len(read(write(content, name)).data)
    for seed in range(ROUNDS):
        with suppress(InputError):
            data = read(write(damaged(content, random.Random(seed)), name)).data
            assert len(data.ids) == len(data) > 0, seed
            assert (data.starts + data.lengths <= len(data.values)).all(), seed
            assert not np.isinf(data.values).any(), seed


def test_an_absurd_clock_time_is_named(read_text):
    with pytest.raises(InputError, match="99999:30"):
        read_text(FILES["dated.csv"].replace(";06:30", f";{'9' * 30}:30", 1))


@pytest.mark.filterwarnings("error")
def test_an_absurd_time_leaves_the_rows_uneven(read_text):
    reading = read_text(FILES["long.csv"].replace("s0,2.0", "s0,1e30"))
    assert reading.data.lengths.tolist() == [12] * 6
    assert "uneven" in reading.notes[0]
