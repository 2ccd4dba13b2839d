import pytest

from cred_pipeline.package.secrets import find_secrets

HEX = "9f86d081884c7d659a2f" + "eaa0c55ad015"


@pytest.mark.parametrize(
    ("line", "secret"),
    [
        ('api_key <- "@"', "abcdef"),
        ("db_password <<- '@'", "two words"),
        ('con <- dbConnect(user = "me", password = "@")', "Tr0ub4dor&3"),
        ('Sys.setenv(FRED_API_KEY = "@")', HEX),
        ('census_api_key("@", install = TRUE)', HEX),
        ('fredr_set_key("@")', "a1b2c3d4e5f6g7h8"),
        ('token = "@"', "tok_live_51Hx9QzLm2Pq8Rs"),
        ('url <- "https://example.org/data?get=x&key=@&for=state"', HEX),
        ('os.environ["WRDS_PASSWORD"] = "@"', "hunter2"),
        ('global password "@"', "hunter2"),
        ("local db_password @", "hunter2"),
        ('odbc load, user("me") password("@")', "hunter2"),
        ('"Server=db;Uid=me;Pwd=@;"', "hunter2"),
        ("postgres://me:@" + "\N{COMMERCIAL AT}db/x", "hunter2"),
        ('x <- "@"', "AKIA" + "IOSFODNN7EXAMPLE"),
        ('x <- "@"', "ghp_" + "a1B2" * 9),
        ("export BEA_KEY=@", "1A2B3C4D-1A2B-3C4D-5E6F-1A2B3C4D5E6F"),
        ("-----BEGIN RSA PRIVATE" + " KEY-----@-----END RSA PRIVATE KEY-----", "\nMIIBOg\nIBAAJB\n"),
    ],
)
def test_a_typed_secret_is_found_exactly(line, secret):
    text = f"é <- 1\n{line.replace('@', secret, 1)}\ny <- 2\n"
    assert [text[each.start : each.end] for each in find_secrets(text)] == [secret]


@pytest.mark.parametrize(
    "line",
    [
        'api_key <- Sys.getenv("FRED_API_KEY")',
        'api_key <- "YOUR_KEY_HERE"',
        'if (api_key == "") stop("Set a key")',
        'paste0(url, "&api_key=", key, "&year=", year)',
        'global pwd "C:/Users/me/project"',
        'secretary <- "Yellen"',
        'merge(a, b, key = "state_fips_2010")',
        'series <- c("LASST010000000000003", "B08301_001E", "12345678901234567890123")',
        "connect(password=password)",
    ],
)
def test_ordinary_code_is_left_alone(line):
    assert find_secrets(line) == ()
