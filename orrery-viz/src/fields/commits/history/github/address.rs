//! Where the API is, and whether a link stays there.

use std::net::IpAddr;

use ureq::http::{HeaderMap, Uri, header::LINK};

use crate::fields::commits::CommitsError;

/// The root of a REST API, which can safely be sent a token.
#[derive(Clone, Debug)]
pub(super) struct Api(Uri);

impl Api {
    pub fn public() -> Self {
        Self(Uri::from_static("https://api.github.com"))
    }

    pub fn new(address: &str) -> Result<Self, CommitsError> {
        let api = Self(address.parse().map_err(|_| CommitsError::Api)?);
        let is_unheard = api.0.scheme_str() == Some("https") || api.is_loopback();
        let is_sound = is_unheard && origin(&api.0).is_some() && api.0.query().is_none();
        is_sound.then_some(api).ok_or(CommitsError::Api)
    }

    fn host(&self) -> &str {
        self.0.host().unwrap_or_default()
    }

    /// The host, and the port if one was given.
    pub fn authority(&self) -> &str {
        self.0.authority().map_or("", |authority| authority.as_str())
    }

    pub fn is_loopback(&self) -> bool {
        let address = self.host().trim_matches(['[', ']']).parse::<IpAddr>();
        address.map_or(self.host() == "localhost", |address| address.is_loopback())
    }

    /// The address of an endpoint, such as `/user/repos`.
    pub fn endpoint(&self, path: &str) -> String {
        format!("{}{path}", self.0.to_string().trim_end_matches('/'))
    }

    /// Where a redirection or a paging link leads, if that has the API's scheme, host and port.
    pub fn within(&self, link: &str) -> Option<Uri> {
        let uri: Uri = if link.starts_with('/') && !link.starts_with("//") {
            format!("{}://{}{link}", self.0.scheme_str()?, self.authority()).parse().ok()?
        } else {
            link.parse().ok()?
        };
        (origin(&uri)? == origin(&self.0)?).then_some(uri)
    }
}

fn origin(uri: &Uri) -> Option<(&str, String, u16)> {
    let authority = uri.authority().filter(|authority| !authority.as_str().contains('@'))?;
    let (scheme, usual_port) = match uri.scheme_str()? {
        "https" => ("https", 443),
        "http" => ("http", 80),
        _ => return None,
    };
    Some((scheme, authority.host().to_ascii_lowercase(), uri.port_u16().unwrap_or(usual_port)))
}

/// The target of `rel="next"` in a header such as `<a>; rel="prev", <b>; rel="next"`.
pub(super) fn next_page(headers: &HeaderMap) -> Option<String> {
    let values = headers.get_all(LINK).into_iter().filter_map(|value| value.to_str().ok());
    let mut links = values.flat_map(|value| value.split('<')).filter_map(|it| it.split_once('>'));
    let is_next = |parameter: &str| {
        let relations = parameter.trim().strip_prefix("rel=").unwrap_or_default();
        relations.trim_matches('"').split(' ').any(|relation| relation == "next")
    };
    let (target, _) = links.find(|(_, parameters)| parameters.split([';', ',']).any(is_next))?;
    Some(target.to_owned())
}
