//! Paging, rate limits, retries, empty repositories and the cache.

use std::time::{SystemTime, UNIX_EPOCH};

use orrery_viz::fields::commits::{CommitsError, GitHub, History};
use serde_json::json;

use crate::{
    Reader, account,
    mock::{Mock, Reply, Repo},
    sizes, strands,
};

fn in_seconds(seconds: u64) -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() + seconds
}

fn spent(reply: Reply, seconds: u64) -> Reply {
    reply.with("x-ratelimit-remaining", 0).with("x-ratelimit-reset", in_seconds(seconds))
}

/// Reads one small repository from a server that first gives these replies.
fn after(replies: &[Reply]) -> (Result<History, CommitsError>, Vec<u64>) {
    let (mock, mut reader) = (Mock::new([Repo::line("dome", 3)]), Reader::new());
    let mut replies = Vec::from(replies).into_iter();
    mock.meddle(move |_, reply| replies.next().unwrap_or(reply));
    (reader.read(&account(&mock)), reader.waits)
}

#[test]
fn every_page_is_read_and_shared_history_only_once() {
    let mut long = Repo::line("long", 450);
    long.commits.push(("side".into(), vec![440]));
    long.branches.extend((0..120).map(|id| (format!("stale-{id}"), id)));
    long.branches.insert("a/side#1".into(), 450);
    let mut repos = Vec::from_iter((0..105).map(|number| Repo::line(&format!("r{number}"), 0)));
    repos.push(long);
    let mock = Mock::new(repos);

    let history = Reader::new().read(&account(&mock)).unwrap();
    assert_eq!((history.repositories.len(), sizes(&history)[0]), (106, ("long", 451)));
    assert_eq!(strands(&history.repositories[0])[1..], ["a/side#1: side"]);
    assert_eq!(history.repositories[0].strands[0].commits[1].time, 1_577_836_800 + 86_400);
    let requests = &mock.state().requests;
    assert_eq!(requests.iter().filter(|it| it.target.contains("/commits")).count(), 5 + 1);
    assert!(requests.iter().all(|it| it.method == "GET"));
    assert!(requests.iter().all(|it| it.headers["x-github-api-version"] == "2022-11-28"));
}

#[test]
fn a_list_without_end_is_given_up() {
    let (mock, page) = (Mock::new([]), json!(vec![json!({ "name": "dome" }); 40_000]));
    let mut number = 0;
    mock.meddle(move |_, _| {
        number += 1;
        Reply::new(200, page.clone()).with("Link", format!("</page/{number}>; rel=next"))
    });
    assert!(matches!(Reader::new().read(&account(&mock)), Err(CommitsError::TooMany(..))));
    assert_eq!(mock.state().requests.len(), 3);
}

#[test]
fn branches_are_strands_even_when_merged_and_deleted() {
    let parents: [&[usize]; 7] = [&[], &[0], &[0], &[2], &[1, 3], &[1], &[4]];
    let commits =
        parents.iter().enumerate().map(|(id, it)| (id.to_string(), it.to_vec())).collect();
    let branches = [("main".into(), 6), ("idea".into(), 5)].into();
    let mock = Mock::new([Repo { commits, branches, ..Repo::line("dome", 0) }]);
    let history = Reader::new().read(&account(&mock)).unwrap();
    assert_eq!(strands(&history.repositories[0]), ["main: 0 1 4 6", "idea: 5", "merged: 2 3"]);
}

#[test]
fn empty_and_withheld_repositories_do_not_stop_the_rest() {
    let mock = Mock::new(["blocked", "empty", "gone", "sound", "void"].map(|it| Repo::line(it, 2)));
    mock.meddle(|request, reply| match request.target.split('/').nth(3).unwrap() {
        "blocked" => Reply::saying(451, "Repository access blocked"),
        "empty" => Reply::saying(409, "Git Repository is empty."),
        "gone" => Reply::saying(404, "Not Found"),
        "void" => Reply::new(204, json!(null)),
        _ => reply,
    });
    let mut reader = Reader::new();
    let history = reader.read(&account(&mock)).unwrap();
    assert_eq!(sizes(&history), [("empty", 0), ("sound", 2), ("void", 0)]);
    assert!(history.notices[0].contains("blocked") && history.notices[1].contains("gone"));
    assert!(reader.waits.is_empty());

    // A 409 may also mean that the repository is still being made.
    mock.meddle(|_, reply| reply);
    assert_eq!(sizes(&reader.read(&account(&mock)).unwrap())[1], ("empty", 2));
}

#[test]
fn rate_limits_are_waited_out_for_as_long_as_they_say() {
    let limit = |status| Reply::saying(status, "You have exceeded a secondary rate limit.");
    for status in [403, 429] {
        let (history, waits) = after(&[limit(status).with("retry-after", 7)]);
        assert_eq!((history.unwrap().commit_count(), waits), (3, vec![7]));
        let (history, waits) = after(&[limit(status), limit(status)]);
        assert_eq!((history.unwrap().commit_count(), waits), (3, vec![60, 120]));

        let renewal = in_seconds(90);
        let (history, waits) = after(&[spent(limit(status), 90)]);
        assert!(history.is_ok() && in_seconds(waits[0]) > renewal && waits[0] <= 91);
    }
    let (history, waits) = after(&vec![limit(429).with("retry-after", 1); 9]);
    assert!(matches!(history, Err(CommitsError::RateLimit { .. })) && waits == [1, 1, 1]);
    let (history, waits) = after(&[limit(429).with("retry-after", u64::MAX)]);
    assert!(matches!(history, Err(CommitsError::RateLimit { .. })) && waits.is_empty());
}

#[test]
fn faults_are_retried_and_refusals_are_not() {
    let [hang_up, busy] = [0, 502].map(|status| Reply::saying(status, "Server Error"));
    let (history, waits) = after(&[busy.clone(), hang_up, busy.clone()]);
    assert_eq!((history.unwrap().commit_count(), waits), (3, vec![1, 2, 4]));
    assert!(matches!(after(&vec![busy; 4]).0, Err(CommitsError::Refused { status: 502, .. })));

    for (reply, words) in [
        (Reply::saying(403, "Resource not accessible"), "403: Resource not accessible"),
        (Reply::saying(401, "Bad credentials"), "GITHUB_TOKEN"),
        (Reply::saying(404, "Not Found"), "no account"),
        (Reply::new(200, json!("<html>")), "not GitHub's"),
        (Reply::new(200, json!([{ "name": "../../user" }])), "not GitHub's"),
    ] {
        let (history, waits) = after(&[reply]);
        let message = history.unwrap_err().to_string();
        assert!(message.contains(words) && waits.is_empty(), "{message}");
    }
}

#[test]
fn a_spent_limit_stops_the_requests_and_the_next_reading_goes_on() {
    let (mock, mut reader) =
        (Mock::new(["a", "b", "c"].map(|it| Repo::line(it, 2))), Reader::new());
    mock.meddle(
        |request, reply| {
            if request.target.contains("/b/commits") { spent(reply, 3000) } else { reply }
        },
    );
    let error = reader.read(&account(&mock)).unwrap_err();
    assert!(matches!(error, CommitsError::RateLimit { .. }) && mock.state().requests.len() == 5);
    let part = History::load(reader.cache()).unwrap();
    assert!(sizes(&part) == [("a", 2), ("b", 2)] && part.notices[0].contains("lacks 1"));

    mock.meddle(|_, reply| reply);
    assert_eq!(reader.read(&account(&mock)).unwrap().commit_count(), 6);
    assert_eq!(mock.state().requests.len(), 3);
}

#[test]
fn only_what_changed_is_read_again_and_the_cache_serves_offline() {
    let (mock, mut reader) =
        (Mock::new(["a", "b", "c"].map(|it| Repo::line(it, 2))), Reader::new());
    reader.read(&account(&mock)).unwrap();
    mock.state().repos = vec![Repo::line("a", 2), Repo::line("c", 5)];
    mock.meddle(|_, reply| reply);
    let fresh = reader.read(&account(&mock)).unwrap();
    assert_eq!((sizes(&fresh), mock.state().requests.len()), (vec![("a", 2), ("c", 5)], 3));
    assert_eq!(History::load(reader.cache()).unwrap(), fresh);
    assert!(!reader.cached_text().contains("author"));

    mock.meddle(|_, _| Reply::saying(0, ""));
    let offline = reader.read(&account(&mock)).unwrap();
    assert!(
        offline.repositories == fresh.repositories && offline.notices[0].contains("may be old")
    );
    // Nothing is said of what the token sees, since nobody was asked.
    assert_eq!(reader.read(&account(&mock).with_private(true)).unwrap().notices.len(), 1);
    assert!(matches!(Reader::new().read(&account(&mock)), Err(CommitsError::Unreachable { .. })));
}

#[test]
fn private_repositories_enter_only_when_asked_for() {
    let hidden = Repo { is_private: true, ..Repo::line("hidden", 2) };
    let foreign = Repo { owner: "other", name: "foreign".into(), ..hidden.clone() };
    let fork = Repo { is_fork: true, ..Repo::line("fork", 1) };
    let (mock, mut reader) =
        (Mock::new([Repo::line("open", 1), hidden, foreign, fork]), Reader::new());
    let github = account(&mock);

    let all = reader.read(&account(&mock).with_private(true).with_forks(true)).unwrap();
    assert_eq!(sizes(&all), [("fork", 1), ("hidden", 2), ("open", 1)]);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&reader.cache().metadata().unwrap()) & 0o77, 0);
    mock.meddle(|_, _| Reply::saying(0, ""));
    assert!(!sizes(&reader.read(&github).unwrap()).contains(&("hidden", 2)));
    assert!(!reader.cached_text().contains("hidden"));

    // An enterprise's server lists internal repositories among the public ones.
    let listing = json!([{ "name": "open" }, { "name": "hidden", "private": true }]);
    mock.meddle(move |request, reply| {
        if request.target.starts_with("/users") { Reply::new(200, listing.clone()) } else { reply }
    });
    assert_eq!(sizes(&reader.read(&github).unwrap()), [("open", 1)]);
    assert!(!reader.cached_text().contains("hidden"));
    mock.meddle(|_, reply| reply);
    assert_eq!(sizes(&reader.read(&github).unwrap()), [("open", 1)]);

    let tokenless = github.with_token(" ").unwrap().with_private(true);
    assert!(matches!(reader.read(&tokenless), Err(CommitsError::PrivateWithoutToken)));
}

#[test]
fn an_account_is_a_bare_name() {
    let token = format!("ghp_{}", "A".repeat(36));
    for name in ["", "..", "a/b", "a?b", "a b", "https://example.com/a", &token] {
        assert!(matches!(GitHub::new(name), Err(CommitsError::Account)), "{name}");
    }
}
