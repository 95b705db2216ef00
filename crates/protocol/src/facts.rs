//! The closed part of an extract: enums and typed values, which our code takes from the source.

use serde::{Deserialize, Serialize};

/// Lists are in the order of the text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Facts {
    pub intent: Intent,
    pub urgency: Urgency,
    pub reply_wanted: bool,
    pub topics: Vec<Topic>,
    pub dates: Vec<Reading<Date>>,
    pub times: Vec<Reading<Time>>,
    pub amounts: Vec<Reading<Amount>>,
    /// Order numbers and the like.
    pub ids: Vec<String>,
    /// The registrable domains of links, in ASCII.
    pub link_domains: Vec<String>,
    /// What the text had and this extract lacks.
    pub left_out: Vec<LeftOut>,
}

/// A value, or every value that the text could mean. Nothing is guessed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum Reading<T> {
    Ambiguous { ambiguous: Vec<T> },
    Exact(T),
}

/// As much of a date as the text gave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Date {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relative: Option<Relative>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weekday: Option<Weekday>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub year: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub month: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub day: Option<u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Time {
    /// `HH:MM`, on the 24-hour clock.
    pub time: String,
    /// A common abbreviation, or an offset such as `UTC+05:30`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Amount {
    /// An exact decimal, with a point and no grouping.
    pub value: String,
    /// ISO 4217, or `USDC`. A bare `$` is read as `USD`.
    pub currency: String,
    /// The number of items that this is the price for each of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quantity: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
// Where a text has signs of several, the first one here wins.
pub enum Intent {
    Reschedule,
    Cancel,
    Decline,
    Accept,
    Schedule,
    Offer,
    Payment,
    Request,
    Question,
    Thanks,
    #[default]
    Inform,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Urgency {
    Low,
    #[default]
    Normal,
    High,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Meeting,
    Review,
    Budget,
    Price,
    Invoice,
    Order,
    Delivery,
    Contract,
    Document,
    Travel,
    Meal,
    Support,
    Software,
    Hiring,
    Deadline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Weekday {
    Monday,
    Tuesday,
    Wednesday,
    Thursday,
    Friday,
    Saturday,
    Sunday,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Relative {
    Yesterday,
    Today,
    Tomorrow,
    DayAfterTomorrow,
    ThisWeek,
    NextWeek,
    NextMonth,
    /// With a weekday: "next Friday".
    Next,
    /// With a weekday: "last Friday".
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum LeftOut {
    /// The sender's own wording.
    FreeText,
    /// Links, but for their domains.
    Links,
    Code,
    /// Invisible characters or markup.
    Hidden,
    /// Numbers that were no date, time, amount or id.
    OtherNumbers,
    /// Values past the bound on a list or on a string, and names that read as instructions.
    MoreValues,
}

impl Intent {
    pub const ALL: [Self; 11] = [
        Self::Inform,
        Self::Question,
        Self::Request,
        Self::Schedule,
        Self::Reschedule,
        Self::Cancel,
        Self::Offer,
        Self::Accept,
        Self::Decline,
        Self::Payment,
        Self::Thanks,
    ];
}

impl<T> Reading<T> {
    /// `None` where there is no candidate.
    pub fn of(candidates: impl IntoIterator<Item = T>) -> Option<Self>
    where
        T: PartialEq,
    {
        let mut ambiguous: Vec<T> = candidates.into_iter().collect();
        ambiguous.dedup();
        if ambiguous.len() > 1 { Some(Self::Ambiguous { ambiguous }) } else { ambiguous.pop().map(Self::Exact) }
    }

    pub fn candidates(&self) -> &[T] {
        match self {
            Self::Ambiguous { ambiguous } => ambiguous,
            Self::Exact(value) => std::slice::from_ref(value),
        }
    }
}
