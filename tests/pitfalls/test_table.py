"""The table leaves nothing out."""

import pyrglm
from tests.pitfalls.table import TABLE, TAKE_NO_DATA


def test_every_public_name_is_in_the_table_or_takes_no_data():
    firsts = {entry.name: entry for entry in TABLE[::-1]}
    results = {type(entry.fit(*entry.data())).__name__ for entry in firsts.values()}
    public = {*pyrglm.__all__, *pyrglm.sklearn.__all__}
    assert public - {*firsts, *results} == TAKE_NO_DATA
