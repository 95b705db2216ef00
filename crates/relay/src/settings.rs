//! The operator's variables, checked. `docs/configuration.md` lists them.

use std::{ops::RangeInclusive, str::FromStr, time::Duration};

use lazaretto_protocol::{Code, Problem};
use url::Url;

use crate::{
    Money,
    quarantine::{ApiKey, Model, Provider, catalogue},
};

pub struct Settings {
    /// `None` is the `embedded` quarantine.
    pub model: Option<Model>,
    pub daily_cap: Money,
    pub registration: Registration,
    pub registrations_per_hour: u32,
    pub max_text_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Registration {
    Open,
    Closed,
}

/// Names the variable and never its value, which may be a key in the wrong place.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the operator must set {name} to {expected}")]
pub struct BadSetting {
    name: &'static str,
    expected: String,
}

struct Variables<F>(F);

impl Settings {
    pub fn read(variable: impl Fn(&str) -> Option<String>) -> Result<Self, BadSetting> {
        let variables = Variables(variable);
        let providers = [
            ("embedded", None),
            ("anthropic", Some(Provider::Anthropic)),
            ("openai", Some(Provider::OpenAi)),
            ("workers-ai", Some(Provider::WorkersAi)),
        ];
        let provider = variables.choice("QUARANTINE", &providers)?.flatten();
        let registrations = [("open", Registration::Open), ("closed", Registration::Closed)];
        Ok(Self {
            model: provider.map(|provider| variables.model(provider)).transpose()?,
            daily_cap: variables.dollars("DAILY_SPEND_CAP_USD")?.unwrap_or(Money::thousandths(5_000)),
            registration: variables.choice("REGISTRATION", &registrations)?.unwrap_or(Registration::Closed),
            registrations_per_hour: variables.number("REGISTRATIONS_PER_HOUR", 1..=1_000_000)?.unwrap_or(60),
            // Escaped as JSON, the largest text still fits SQLite's 2 MB row.
            max_text_bytes: variables.number("MAX_TEXT_BYTES", 1..=256 * 1024)?.unwrap_or(32 * 1024) as usize,
        })
    }

    /// JSON can spend six bytes on one.
    pub fn max_body_bytes(&self) -> usize {
        6 * self.max_text_bytes + 4096
    }
}

impl<F: Fn(&str) -> Option<String>> Variables<F> {
    fn model(&self, provider: Provider) -> Result<Model, BadSetting> {
        let name = self.text("MODEL").unwrap_or_else(|| catalogue::default_model(provider).to_owned());
        let is_web = |url: &Url| matches!(url.scheme(), "http" | "https");
        let base_url = self.parsed("MODEL_URL", "an http or https URL", is_web)?;
        let known = catalogue::look_up(provider, &name, base_url.is_some());
        Ok(Model {
            provider,
            name,
            base_url,
            key: self.text("MODEL_API_KEY").map(ApiKey::new),
            input_price: self.dollars("MODEL_INPUT_USD_PER_MTOK")?.unwrap_or(known.input_price),
            output_price: self.dollars("MODEL_OUTPUT_USD_PER_MTOK")?.unwrap_or(known.output_price),
            context_tokens: self.number("MODEL_CONTEXT_TOKENS", 2048..=10_000_000)?.unwrap_or(known.context_tokens),
            deadline: Duration::from_secs(self.number("MODEL_TIMEOUT_SECONDS", 1..=600)?.unwrap_or(20).into()),
            dialect: known.dialect,
        })
    }

    /// An empty variable counts as unset.
    fn text(&self, name: &str) -> Option<String> {
        self.0(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    fn choice<T: Copy>(&self, name: &'static str, choices: &[(&str, T)]) -> Result<Option<T>, BadSetting> {
        let choose = |value: String| {
            let chosen = choices.iter().find(|(choice, _)| choice.eq_ignore_ascii_case(&value));
            let names = || choices.iter().map(|(choice, _)| *choice).collect::<Vec<_>>().join(", ");
            chosen
                .map(|&(_, choice)| choice)
                .ok_or_else(|| BadSetting { name, expected: format!("one of: {}", names()) })
        };
        self.text(name).map(choose).transpose()
    }

    fn dollars(&self, name: &'static str) -> Result<Option<Money>, BadSetting> {
        self.parsed(name, "an amount of dollars, such as 0.25", |_| true)
    }

    fn number(&self, name: &'static str, range: RangeInclusive<u32>) -> Result<Option<u32>, BadSetting> {
        let expected = format_args!("a whole number from {} to {}", range.start(), range.end());
        self.parsed(name, expected, |number| range.contains(number))
    }

    fn parsed<T: FromStr>(
        &self,
        name: &'static str,
        expected: impl ToString,
        is_valid: impl Fn(&T) -> bool,
    ) -> Result<Option<T>, BadSetting> {
        let parse = |value: String| {
            value.parse().ok().filter(&is_valid).ok_or_else(|| BadSetting { name, expected: expected.to_string() })
        };
        self.text(name).map(parse).transpose()
    }
}

impl From<BadSetting> for Problem {
    fn from(error: BadSetting) -> Self {
        Self::new(Code::NotReady, error.to_string())
    }
}
