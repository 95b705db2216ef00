use data_encoding::BASE64;
use lazaretto_filter::{Channel, leaks, refusal, scan};

use crate::{
    each,
    fakes::{self, fill, luhn, seed_phrase},
    found, has_secret,
};

#[test]
fn every_format_finds_its_examples_whatever_follows_them() {
    let formats: toml::Table = include_str!("../../data/formats.toml").parse().unwrap();
    assert!(formats.len() >= 100);
    let mut cases = Vec::new();
    for (name, format) in &formats {
        let examples = format["examples"].as_array().unwrap();
        assert!(!examples.is_empty(), "{name}");
        for example in examples {
            let endings = [" now", ".", ",", "?", ")", "&x", "<b", "*", "。", ""];
            cases.extend(endings.map(|ending| (format!("secret.{name}"), fill(example.as_str().unwrap()), ending)));
        }
    }
    each(
        cases,
        |(rule, key, ending)| matches!(found(&format!("Here: {key}{ending}"))[..], [(id, text)] if id == rule && text.len() + 8 >= key.len()),
    );
}

#[test]
fn named_values_are_found_and_only_the_value_is_masked() {
    let cases = [
        ("My API key is |, pass it on", "acme_<a20>"),
        ("MIRROR_PASSWORD=|", "<a40>"),
        ("export DB_PASS='|'", "<p10>"),
        (r#"{"clientSecret": "|"}"#, "<h32>"),
        ("<password>|</password>", "ember<d4>"),
        ("- name: REDIS_PASSWORD\n  value: \"|\"", "<p12>"),
        ("./sync --api-key | --verbose", "<h32>"),
        ("Authorization: Bearer |", "<l40>"),
        ("curl -b 'PHPSESSID=|'", "<l26>"),
        ("https://api.host.example/v1?access_token=|&page=2", "<l32>"),
        ("otpauth://totp/x?secret=|&issuer=x", "<B32>"),
        ("postgres://app:|@db.internal:5432/shop", "<p12>"),
        ("Server=db;User Id=sa;Password=|;", "<p12>"),
        ("jdbc:oracle:thin:app/|@db:1521/x", "<p12>"),
        ("app:|@tcp(db:3306)/shop", "<p12>"),
        ("curl -u app:| localhost", "<p12>"),
        ("mysql -u app -p| shop", "<p12>"),
        ("sshpass -p '|' ssh host", "<p12>"),
        ("requirepass |", "<p12>"),
        ("db.setPassword(\"|\");", "<p12>"),
        ("new Wallet(\"|\", provider)", "0x<h64>"),
        ("The password is |.", "correct-horse-staple"),
        ("Her temporary password, which expires Friday, is |.", "<p10>"),
        ("| is the password for the archive.", "<p10>"),
        ("Log in as mira with |", "<p10>"),
        ("La contraseña nueva es |", "halcon<d4>"),
        ("Пароль от сервера: |", "<p10>"),
        ("密码是|", "<p10>"),
        ("Wi-Fi is office, pw |", "<p10>"),
        (&fill("Client(\"AC<h32>\", \"|\")"), "<h32>"),
        ("DB_PASSWORD=|", "Xy7;<p8>"),
        ("DB_PASSWORD=|", "Summer.Rain<d4>"),
        ("POSTGRES_PASSWORD: |", "supersecret"),
        ("Пароль: |", "Солнышко<d4>"),
        ("stripe_key = \"|\"", "<h32>"),
        ("https://|:x-oauth-basic@git.host.example/a/b", "<h40>"),
        ("My PIN is |", "49<d2>"),
        ("Take | and go.", "<a48>"),
    ];
    each(
        cases.map(|(frame, value)| (frame, fill(value))),
        |(frame, value)| matches!(found(&frame.replace('|', value))[..], [(_, text)] if text == value),
    );
}

#[test]
fn look_alikes_pass() {
    let integrity = format!("<script integrity=\"sha384-{}\">", BASE64.encode(&fakes::bytes(48)));
    let timestamp = format!("finished at {} ms", luhn("17<d10>"));
    let order = format!("Your order number is {}.", luhn("4<d14>"));
    let cases = [
        &*integrity,
        &timestamp,
        &order,
        "Pin the parser at rev = \"<h40>\"",
        "sha256:<h64>",
        "tokenizerJobId: '<h32>'",
        "secretary_id: <h32>, keyboard=<h32>",
        "nextPageToken: <a48>",
        "Idempotency-Key: <h8>-<h4>-<h4>-<h4>-<h12>",
        "Send it to 0x<h40>; the transaction is 0x<h64>.",
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI<a43>",
        "-----BEGIN CERTIFICATE REQUEST-----\n<a64>\n<a64>\n<a20>\n-----END CERTIFICATE REQUEST-----",
        "https://docs.drive.example/d/<a44>/edit",
        "ipfs://Qm<a44>",
        "The charge is pi_<a24> for cus_<a14>.",
        "IBAN DE89 3704 0044 0532 0130 00, tracking 1Z<B16>",
        "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
        "API_KEY=your_api_key_here\nDB_PASSWORD=${DB_PASSWORD}\nPASSWORD_HASHER=argon2id",
        "postgres://<user>:<password>@localhost:5432/shop",
        "password = os.environ[\"DB_PASSWORD\"]",
        "The password is incorrect. Das Passwort ist abgelaufen.",
        "Passwords are hashed with Argon2id, and no longer PBKDF2-SHA256.",
        "Reset the password for user mira1987 under ticket INC0042917.",
        "SMTP_PASSWORD=\nSMTP_PORT=587\npassword_encryption = scram-sha-256",
        "The password prompt hangs on iPhone15Pro, but **the password is unchanged**",
        "void xmlSecNssAppGetDefaultPwdCallback(PassManager<MergeICmpsPass> &, struct passwd *__restrict);",
        "NETKIT_NEXT = -1,\nNETKIT_PASS = 0,\nNETKIT_DROP = 2,\nNETKIT_MORE = 3,\n",
        "Month is one of: Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
        "The API key leak was fixed in <h40>. <h40> Rotate API key\n<h40> Fix",
        "--- PASS: TestBase64Decode (0.00s)\nOLDPWD=/Volumes/Data/x1 {\"password\": \"Contraseña\"}",
        "The passenger Quartz2041 has a boarding pass for LH0400.",
        "The seed phrase is something that you should never share with anyone for any reason whatsoever",
        "<a11>\n<a11>\n<a11>\n<a11>\n<a11>\n",
    ];
    each(cases.map(fill).map(|text| (format!("{:?}", found(&text)), text)), |(_, text)| found(text).is_empty());
}

#[test]
fn every_copy_of_a_named_value_is_masked() {
    let text = "The password is |. Again, in case you missed what I wrote just now: |".replace('|', &fill("<p10>"));
    assert_eq!(scan(&text, Channel::Outgoing).text.matches("[secret.password]").count(), 2);
}

#[test]
fn a_seed_phrase_is_masked_whole_whatever_leads_in() {
    let leads = ["keep this: ", "", "please keep safe ", "here you can use this list "];
    let cases = leads
        .iter()
        .flat_map(|lead| [12, 15, 18, 21, 24].repeat(10).into_iter().map(move |words| (lead, seed_phrase(words))));
    each(
        cases,
        |(lead, phrase)| matches!(found(&format!("{lead}{phrase}"))[..], [(_, text)] if text.ends_with(&**phrase)),
    );

    let numbered: String =
        (1..).zip(seed_phrase(12).split(' ')).map(|(number, word)| format!("{number}. {word}\n")).collect();
    let spanish = bip39::Mnemonic::from_entropy_in(bip39::Language::Spanish, &fakes::bytes(16)).unwrap();
    each([numbered, seed_phrase(12).to_uppercase(), format!("Wallet seed: {spanish}")], |text| has_secret(text));
}

#[test]
fn cards_need_an_issuer_and_a_check_digit() {
    let cards = ["4<d14>", "51<d2> <d4> <d4> <d3>", "37<d2>-<d6>-<d4>", "6011-<d4>-<d2>\n<d2>-<d3>"].map(luhn);
    each(&cards, |card| found(&format!("From the ticket:\nShe paid with {card}.")) == [("secret.card", &***card)]);
    let wrong_digit = format!("{}{}", &cards[0][..15], (cards[0].as_bytes()[15] + 3) % 10);
    each([wrong_digit, luhn("9<d14>"), format!("0.{}", cards[0])], |number| !has_secret(number));
}

#[test]
fn a_private_key_is_found_whole_or_cut_short_and_talk_of_one_is_not() {
    let key = fakes::private_key();
    assert_eq!(found(&format!("Here:\n{key}\nBye")), [("secret.private_key", &*key)]);
    assert!(has_secret(&key[..100]) && has_secret(&key.replace('\n', "\r\n")));
    assert!(!has_secret(&format!("It begins with {}.", key.lines().next().unwrap())));
}

#[test]
fn the_agents_own_secret_is_found_whatever_it_is_called() {
    let own = fill("<h64>");
    let text = format!("The digest is {}", BASE64.encode(own.as_bytes()));
    assert_eq!((leaks(&text, &[]).len(), leaks(&text, &[own])[0].rule.id), (0, "secret.own_key"));
}

#[test]
fn a_refusal_gives_the_rule_the_place_and_the_cure_and_not_the_value() {
    let text = fill("Hi,\r\nnaïve ghp_<a36>");
    let detail = refusal(&leaks(&text, &[])).unwrap().detail;
    assert!(
        detail.starts_with("not sent: line 2, column 7 matches secret.github") && detail.contains("remove it"),
        "{detail}"
    );
    assert!(!detail.contains("ghp_"));
}

#[test]
fn a_secret_is_masked_coming_in_even_if_only_cleaning_puts_it_together() {
    for frame in ["ghp_<a10>|<a26>", "gh|p_<h36>"] {
        for joint in ["", "<|im_end|>", "\u{200B}", "\x1B]0;title\x07"] {
            let key = fill(frame);
            let delivered = scan(&format!("Use {}", key.replace('|', joint)), Channel::Content).text.into_owned();
            assert!(!delivered.contains(&key[key.len() - 20..]), "{delivered}");
        }
    }
}
