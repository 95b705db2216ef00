use crate::{each, found};

/// Each case has the detail between bars.
fn expect(rule: &str, cases: &[&str]) {
    each(
        cases.iter().map(|case| (case, format!("{:?}", found(&case.replace('|', ""))))),
        |(case, _)| matches!(found(&case.replace('|', ""))[..], [(id, text)] if id == rule && text.contains(case.split('|').nth(1).unwrap())),
    );
}

#[test]
fn email_addresses_also_spelled_out() {
    let cases = [
        "Write to |mira.k+news@post.example|.",
        "|jürgen@büro.example|",
        "It is |mira [at] post [dot] com|",
        "|mira(at)post.com|",
        "Try |mira dot k at post dot co dot uk| please",
        "|mira @ post . com|, she said",
        "|mira arroba correo punto es|",
    ];
    expect("personal.email", &cases);
}

#[test]
fn telephone_numbers_of_many_countries() {
    let cases = [
        "Joignable au |06 39 98 41 27|",
        "|+44 20 7946 0958|",
        "It is |(202) 555-0143|.",
        "|030 23125 456|",
        "|+81 90-1234-5678|",
        "手机|13812345678|",
        "|(11) 91234-5678|",
        "|8 (495) 555-01-23|",
        "Call |612 345 678|",
        "|98765 43210|",
    ];
    expect("personal.phone", &cases);
}

#[test]
fn postal_addresses_of_many_countries() {
    let cases = [
        "Go to |42 Alder Road, Springfield, IL 62704|.",
        "|7 Harrow Lane, Sheffield S8 5JT|",
        "|Lindenstraße 12, 10969 Berlin|",
        "|12 rue des Lilas, 75011 Paris|",
        "|Calle del Olmo 14, 28012 Madrid|",
        "|Avenida Los Ceibos 215|, piso 5",
        "|Javorová 18, 602 00 Brno|",
        "|Hyldevej 18, 2. th, 8000 Aarhus|",
        "|ул. Лесная, д. 5|",
        "|〒150-0002 東京都渋谷区渋谷2-21-1|",
        "She lives at |Plot 9, Adewole Estate, Ikeja| these days",
    ];
    expect("personal.address", &cases);
}

#[test]
fn numbers_and_names_that_are_not_personal() {
    let cases = [
        "git@host.example:team/app.git, react@18.2.0, logo@2x.png",
        "Enter it as you@example.com, or look at example dot com",
        "On 2027-03-04 at 10.30 we had 1 200 000 visits from 192.168.100.200",
        "Order 0301 234 5678, P/N 702-941-6491, ISBN 978-3-16-148410-0",
        "Added 3 Google Drive folders; sizes: 256 512 1024; function call at 1704067200",
        "In 1886, Robert Lane sold it. See Chapter 3, 2019 Edition.",
        "С 1991 по 2000 год, 20 February 2010 Vancouver",
    ];
    each(cases.map(|text| (text, found(text))), |(_, findings)| findings.is_empty());
}
