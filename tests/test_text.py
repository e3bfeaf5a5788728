import pytest

from evo.errors import InputError
from evo.text import read_text

WESTERN = ["München", "São Paulo", "Température (°C)", "Höhe,Größe", "prix €", "“big”", "é"]
CHINESE = ["经度,纬度", "好", "北京", "年份,客运量", "乌鲁木齐,哈尔滨,深圳"]
OTHER = ["Москва", "Łódź", "서울", "→ 😀", "█·█\n·█·", "x"]
CASES = [
    *[(word, "cp1252") for word in WESTERN],
    *[(word, "gbk") for word in CHINESE],
    *[
        (word, code)
        for word in WESTERN + CHINESE + OTHER
        for code in ("utf-8", "utf-8-sig", "utf-16", "utf-32")
    ],
]


@pytest.mark.parametrize("rows", [1, 2000])
@pytest.mark.parametrize("header", ["面积(㎡),价格,楼层", "經度,緯度", "姓名,张堃,王喆"])
def test_characters_that_only_gbk_has(tmp_path, header, rows):
    text = header + "\n" + "1.5,2\n" * rows
    (tmp_path / "file.txt").write_bytes(text.encode("gbk"))
    assert read_text(tmp_path / "file.txt") == text


@pytest.mark.parametrize("rows", [0, 2000])
def test_short_and_long_files_come_back_in_every_encoding(tmp_path, rows):
    path = tmp_path / "file.txt"
    for word, encoding in CASES:
        text = "1.5,2\n" * rows + word + "\n"
        path.write_bytes(text.encode(encoding))
        assert read_text(path) == text, (word, encoding)


def test_every_line_end_becomes_a_line_feed(tmp_path):
    (tmp_path / "file.txt").write_bytes(b"a\r\nb\rc\n")
    assert read_text(tmp_path / "file.txt") == "a\nb\nc\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (b"\x81 \x8d \x8f", "not a text file"),
        (b"x" * 101, "larger than the limit"),
    ],
)
def test_what_is_not_text_is_refused(tmp_path, content, cause):
    (tmp_path / "file.txt").write_bytes(content)
    with pytest.raises(InputError, match=rf"file\.txt: .*{cause}"):
        read_text(tmp_path / "file.txt", max_bytes=100)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(InputError, match="absent: no such file"):
        read_text(tmp_path / "absent")
    with pytest.raises(InputError, match="is a folder"):
        read_text(tmp_path)
