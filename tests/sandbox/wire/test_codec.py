import json
import socket
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.kit.plain import MAX_ITEMS, Opaque, plain
from autograder.sandbox.wire.codec import (
    MAX_BYTES,
    BadMessage,
    Channel,
    WatchedChannel,
    decode,
    encode,
)

KINDS = [
    "dict",
    "opaque",
    "complex",
    "date",
    "array",
    "items",
    "series",
    "table",
    "set",
    "span",
    "exact",
]
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
numeric = arrays.arrays(
    st.sampled_from(["?", "i1", "i8", "u4", "f8", "c16", "M8[us]"]), arrays.array_shapes(min_side=0)
)
columns = st.lists(st.floats(), min_size=3, max_size=3) | st.lists(
    st.text(max_size=3), min_size=3, max_size=3
)
tables = st.dictionaries(st.text(max_size=3), columns, max_size=3).map(pd.DataFrame)
leaves = scalars | st.complex_numbers() | numeric | tables | columns.map(pd.Series)
values = st.recursive(
    leaves | st.text(max_size=8).map(Opaque),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.text(max_size=3) | st.integers(), inner, max_size=3)
    ),
    max_leaves=6,
)
# JSON in the codec's own vocabulary gets much further in than random bytes do.
forgeries = st.recursive(
    scalars | st.sampled_from(["f8", "O", "AAAAAAAAAAA="]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KINDS), inner, min_size=1, max_size=2)
    ),
    max_leaves=12,
)


def assert_same(got, sent):
    assert type(got) is type(sent)
    if isinstance(sent, pd.DataFrame):
        assert_same(got.to_dict("list"), sent.to_dict("list"))
    elif isinstance(sent, pd.Series):
        assert_same(got.to_dict(), sent.to_dict())
    elif isinstance(sent, np.ndarray):
        assert (got.dtype, got.shape, got.tobytes()) == (sent.dtype, sent.shape, sent.tobytes())
    elif isinstance(sent, dict):
        assert list(got) == list(sent)
        assert_same(list(got.values()), list(sent.values()))
    elif isinstance(sent, list):
        for pair in zip(got, sent, strict=True):
            assert_same(*pair)
    else:
        assert repr(got) == repr(sent)


def is_plain(value):
    if isinstance(value, list | dict):
        return all(map(is_plain, value.values() if isinstance(value, dict) else value))
    kinds = (
        bool,
        int,
        float,
        complex,
        str,
        Opaque,
        np.ndarray,
        set,
        np.datetime64,
        np.timedelta64,
        pd.Series,
        pd.DataFrame,
    )
    return value is None or type(value) in kinds


@given(values)
def test_plain_data_comes_back_as_it_was_sent(value):
    assert_same(decode(encode(value)), value)


@given(st.binary() | forgeries.map(lambda value: json.dumps(value).encode()))
def test_garbage_is_refused_or_is_plain_data(data):
    with suppress(BadMessage):
        assert is_plain(decode(data))


@given(values, st.data())
def test_a_damaged_message_is_refused_or_is_plain_data(value, data):
    message = bytearray(encode([value]))
    message[data.draw(st.integers(0, len(message) - 1))] = data.draw(st.integers(32, 126))
    with suppress(BadMessage):
        assert is_plain(decode(bytes(message)))


@given(values, st.data())
def test_a_cut_off_message_is_refused(value, data):
    message = encode([value])
    cut = message[: data.draw(st.integers(0, len(message) - 1))]
    with pytest.raises(BadMessage):
        decode(cut)
    ours, theirs = socket.socketpair()
    with ours, pytest.raises(EOFError):
        with theirs:
            theirs.sendall(len(message).to_bytes(4) + cut)
        Channel(ours).receive()


@pytest.mark.parametrize(
    "message",
    [
        b"[" * 30 + b"]" * 30,
        b"[" * 100_000 + b"]" * 100_000,
        b"[" + b"[]," * 2_000_000 + b"0]",
        b"9" * 100_000,
        b'"' + b"x" * MAX_BYTES + b'"',
        b'{"array":["O",[1],"AAAAAAAAAAA="]}',
        b'{"array":["f8",[1000000000000,0],""]}',
        b'{"array":["f8",[-1],"AAAAAAAAAAA="]}',
        b'{"exact":"[]"}',
        b'{"date":99999999999999999999999}',
    ],
    ids=lambda message: message[:24].decode(),
)
def test_bounds_hold(message):
    with pytest.raises(BadMessage):
        decode(message)


def test_a_huge_length_is_refused_before_it_is_read():
    ours, theirs = socket.socketpair()
    with ours, theirs, pytest.raises(BadMessage):
        theirs.sendall(b"\xff\xff\xff\xff")
        WatchedChannel(ours, lambda: None).receive()


def test_whatever_a_student_returns_can_be_sent():
    loop = []
    loop.append(loop)
    awkward = [
        *(
            loop,
            iter(int, 1),
            range(10**12),
            np.ones(MAX_ITEMS + 1),
            10**5000,
            "x" * 10**7,
            {(1, 2): 3},
        ),
        *(
            {1},
            object(),
            np.array(["a", None]),
            np.float16(1),
            np.ones(2, ">i4"),
            np.empty((10**9, 0)),
        ),
        *(
            np.ma.masked_array([1, 2], [0, 1]),
            np.ones([1] * 9),
            "\ud800",
            b"bytes",
            pd.Timedelta(1),
        ),
        pd.Series([1, None], dtype="Int64", index=pd.MultiIndex.from_tuples([(1, 2), (3, 4)])),
        pd.DataFrame(
            {
                "when": pd.to_datetime(["1854-09-08", None], utc=True),
                "kind": pd.Categorical(["a", "b"]),
            }
        ),
        pd.DataFrame([[1, 2]], columns=["a", "a"]),
    ]
    for value in awkward:
        assert is_plain(decode(encode(plain(value)))), type(value)
