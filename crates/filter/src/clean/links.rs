//! Reduces links to their registrable domain. A path, a query or a subdomain can carry orders in, or data out.

use std::ops::Range;

use url::Host;

use crate::{
    bytes::{after, byte_at, byte_before, is_alphanumeric, is_letter, run_end, run_start},
    edits::Sink,
    lanes::{self, Lanes},
    patterns::Ending,
    unicode::{self, UNSPACED, WORD},
};

/// Schemes that do something without `//`.
const ACTIVE_SCHEMES: [&str; 6] = ["data", "javascript", "vbscript", "file", "http", "https"];
const CODE_ROOTS: [&str; 9] =
    ["self.", "this.", "org.", "com.", "java.", "config.", "console.", "logger.", "settings."];
const LONGEST_HOST: usize = 253;

pub(crate) struct Link {
    pub range: Range<usize>,
    /// In ASCII, so that look-alike letters show as punycode. `None` where there is no host.
    pub domain: Option<String>,
}

pub(super) fn edit(text: &str, sink: Sink) {
    for Link { range, domain } in find(text) {
        let domain = domain.as_deref().unwrap_or("link removed");
        // Markdown would still fetch `![](domain)`.
        if text[..range.start].ends_with("](") {
            sink(range.start - 1..range.end, &format!(" ({domain}"));
        } else if text[range.clone()] != *domain {
            sink(range, domain);
        }
    }
}

pub(crate) fn find(text: &str) -> impl Iterator<Item = Link> {
    let bytes = text.as_bytes();
    // Every link has a colon, a dot or a slash. 0xE3 and 0xEF begin the ideographic and full-width dots.
    let is_mark = |bytes: Lanes| bytes.any_of(b"(:./\xEF\xE3");
    let (mut at, mut free) = (0, 0);
    std::iter::from_fn(move || {
        loop {
            let mark = lanes::find(bytes, at, is_mark)?;
            at = mark + 1;
            let link = match bytes[mark] {
                b':' => with_scheme(text, free, mark),
                b'(' => escaped_destination(text, mark + 1),
                b'/' => without_scheme(text, free, mark),
                _ if text[mark..].starts_with(is_dot) => bare(text, free, mark).map_err(|end| at = at.max(end)).ok(),
                _ => None,
            };
            if let Some(link) = link {
                (at, free) = (link.range.end.max(at), link.range.end);
                return Some(link);
            }
        }
    })
}

fn with_scheme(text: &str, free: usize, colon: usize) -> Option<Link> {
    let bytes = text.as_bytes();
    let start = run_start(bytes, colon, 24, |byte| is_alphanumeric(byte) || byte == b'+').max(free);
    let scheme = &text[start..colon];
    let authority = run_end(bytes, colon + 1, |byte| byte == b'/' || byte == b'\\');
    let is_active = ACTIVE_SCHEMES.iter().any(|active| scheme.eq_ignore_ascii_case(active));
    let has_slashes = scheme.len() > 1 && authority >= colon + 3 && bytes[colon + 1] == b'/';
    if !(has_slashes || is_active)
        || !text[authority..].starts_with(|c: char| unicode::is(c, WORD) || "[%@:".contains(c))
    {
        return None;
    }
    // `data:42` and `file:12` are prose.
    let is_link = has_slashes
        || !bytes[authority].is_ascii_digit()
            && after(bytes, authority, 32)
                .iter()
                .take_while(|byte| byte.is_ascii_graphic())
                .any(|byte| b"/(,".contains(byte))
        || scheme.starts_with(['h', 'H']);
    is_link.then(|| {
        let end = link_end(text, authority);
        let has_host = has_slashes && !scheme.eq_ignore_ascii_case("file") || scheme.starts_with(['h', 'H']);
        Link { range: start..end, domain: has_host.then(|| domain_of(&text[authority..end])).flatten() }
    })
}

/// `[text](https&#58;//host/path)`: Markdown undoes escapes before it follows a link.
fn escaped_destination(text: &str, start: usize) -> Option<Link> {
    text[..start].ends_with("](").then_some(())?;
    let range = start..run_end(text.as_bytes(), start, |byte| byte > b' ' && !b"()[".contains(&byte));
    let plain =
        Some(&text[range.clone()]).filter(|written| written.contains(['&', '\\'])).map(crate::layers::respelled)?;
    let plain = plain.replace('\\', "");
    plain.contains([':', '.']).then(|| Link { range, domain: find(&plain).next().and_then(|link| link.domain) })
}

/// `[text](//host/path)`
fn without_scheme(text: &str, free: usize, slash: usize) -> Option<Link> {
    let opened =
        slash >= free && (text[..slash].ends_with(['(', '"', '\'', '<', '=']) || text[..slash].ends_with("]: "));
    let rest = text[slash..].strip_prefix("//").filter(|_| opened)?;
    let host = rest.chars().take(LONGEST_HOST).take_while(|&c| is_host_char(c) || c == '@');
    (host.filter(|&c| is_dot(c)).count() > 0).then(|| {
        let end = link_end(text, slash + 2);
        Link { range: slash..end, domain: domain_of(&text[slash + 2..end]) }
    })
}

/// A name with a dot at `dot`. If it is no link, the error says where it ends.
fn bare(text: &str, free: usize, dot: usize) -> Result<Link, usize> {
    let width = |chars: &mut dyn Iterator<Item = char>| {
        chars.take_while(|&c| is_host_char(c)).map(char::len_utf8).sum::<usize>()
    };
    let mut rest = text[dot..].chars().skip(1);
    if dot <= free || !rest.next().is_some_and(is_label_char) || !text[..dot].ends_with(is_label_char) {
        return Err(dot);
    }
    let start = dot - width(&mut text[free..dot].chars().rev().take_while(|&c| !is_dot(c)));
    let name = text[start..dot + width(&mut text[dot..].chars())].trim_end_matches(is_dot);
    let name_end = start + name.len();
    let bytes = text.as_bytes();
    let port_end = if byte_at(bytes, name_end) == b':' {
        run_end(bytes, name_end + 1, |byte| byte.is_ascii_digit())
    } else {
        name_end
    };
    let has_path = b"/?#".contains(&byte_at(bytes, port_end)) && byte_at(bytes, port_end + 1).is_ascii_graphic();
    // Mail addresses and paths such as `src/app.io` are not links.
    let is_part =
        byte_at(bytes, name_end) == b'@' || matches!(byte_before(bytes, start), b'@' | b'/' | b'\\') && !has_path;
    if is_part || name.len() > 4 * LONGEST_HOST {
        return Err(name_end);
    }

    let ending = name.rsplit(is_dot).next().unwrap_or_default();
    let is_subnet =
        run_end(bytes, port_end + 1, is_alphanumeric) <= port_end + 3 && byte_at(bytes, port_end + 1).is_ascii_digit();
    let is_address = has_path && !is_subnet && name.parse::<std::net::Ipv4Addr>().is_ok();
    let is_web = !ending.is_ascii() || Ending::patterns().whole(ending.to_ascii_lowercase().as_bytes()).is_some();
    // "Done.Me too" is a missing space, "Python。AI" is two sentences, and `System.IO` and `self.log.info` are code.
    let is_prose = ending.starts_with(char::is_uppercase) && name.contains(char::is_lowercase) || name.contains('。');
    let is_code = byte_at(bytes, name_end) == b'(' || CODE_ROOTS.iter().any(|root| name.starts_with(root));
    // `README.md#install` and `B.Sc/M.Sc` are no links.
    let is_pathed = has_path && (is_web || bytes[port_end] == b'/' && !name.starts_with(char::is_uppercase));
    let could_be = (is_pathed || is_web && !is_prose && !is_code || name.starts_with("www."))
        && ending.bytes().all(|byte| is_letter(byte) || byte >= 0x80);
    let domain = (is_address || could_be).then(|| domain_of(name)).flatten().ok_or(name_end)?;
    if is_address
        || domain.ends_with(".example")
        || psl::suffix(domain.as_bytes()).is_some_and(|suffix| suffix.is_known())
    {
        Ok(Link { range: start..if has_path { link_end(text, port_end) } else { name_end }, domain: Some(domain) })
    } else {
        Err(name_end)
    }
}

/// A link runs to a space or a quote, less the punctuation of the sentence around it.
fn link_end(text: &str, from: usize) -> usize {
    let mut depth = 0;
    let (mut in_path, mut previous) = (false, '/');
    let inside = text[from..].chars().take_while(|&c| {
        depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
        in_path |= c == '/';
        // Such scripts put no space after a link.
        if std::mem::replace(&mut previous, c).is_ascii_alphanumeric() && is_unspaced(c) {
            return false;
        }
        !(depth < 0 || c.is_whitespace() || "<>\"`，、」』）“”".contains(c) || c == '。' && in_path)
    });
    let length: usize = inside.map(char::len_utf8).sum();
    from + text[from..from + length].trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '*', '。']).len()
}

/// The host that a browser would go to, given what follows the scheme.
fn domain_of(link: &str) -> Option<String> {
    let authority = link.split(['/', '\\', '?', '#']).next()?;
    let host = authority.rsplit('@').next()?;
    let host = if host.starts_with('[') { &host[..=host.find(']')?] } else { host.split(':').next()? };
    match Host::parse(host.get(..host.len().min(4 * LONGEST_HOST))?).ok()? {
        Host::Domain(name) => {
            let name = name.trim_end_matches('.');
            let domain = psl::domain_str(name).unwrap_or(name);
            domain.bytes().all(|byte| is_alphanumeric(byte) || b".-".contains(&byte)).then(|| domain.to_owned())
        }
        address => Some(address.to_string()),
    }
}

fn is_dot(c: char) -> bool {
    matches!(c, '.' | '。' | '．' | '｡')
}

fn is_label_char(c: char) -> bool {
    c == '-' || c == '_' || unicode::is(c, WORD) && !is_unspaced(c)
}

fn is_unspaced(c: char) -> bool {
    unicode::is(c, UNSPACED) || matches!(c, '가'..='힣')
}

fn is_host_char(c: char) -> bool {
    is_dot(c) || is_label_char(c)
}
