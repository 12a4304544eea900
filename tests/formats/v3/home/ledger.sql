BEGIN TRANSACTION;
CREATE TABLE assumed_zones (uid TEXT PRIMARY KEY, zone TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE attempts (
        seq INTEGER PRIMARY KEY,
        request TEXT NOT NULL,
        round INTEGER NOT NULL,
        started MOMENT NOT NULL,
        ending TEXT
    , step INTEGER NOT NULL DEFAULT 0);
INSERT INTO "attempts" VALUES(1,'v2ru',1,1.79965080042002391813e+09,'finished',0);
INSERT INTO "attempts" VALUES(2,'e8pj',1,1.79965080042002391813e+09,'finished',0);
CREATE TABLE calendars (name TEXT PRIMARY KEY, revision INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO "calendars" VALUES('personal',2);
CREATE TABLE effects (
        request TEXT NOT NULL,
        number INTEGER NOT NULL,
        round INTEGER NOT NULL,
        state TEXT NOT NULL,
        effect TEXT NOT NULL,
        is_silence FLAG NOT NULL DEFAULT 0,
        reason TEXT NOT NULL DEFAULT '',
        receipt TEXT, step INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (request, number)
    );
INSERT INTO "effects" VALUES('g259',1,1,'applied','{"title":"renew passport","priority":"high","due":"2027-03-31","repeat":null,"details":[],"kind":"add_todo","goal":null}',0,'','{"text":"To-do added: renew passport (high, due Wed 31 Mar)","details":[],"note":"To-do.md","events":[],"restored":[],"warnings":[],"items":[]}',0);
INSERT INTO "effects" VALUES('d5qz',1,1,'applied','{"kind":"add_event","title":"collect the parcel","start":"2027-01-14T16:30:00","end":null,"zone":null,"repeat":null,"location":"","details":"","remind":true,"calendar":"personal","attendees":[]}',0,'','{"text":"Reminder: Thu 14 Jan 16:30, collect the parcel","details":[],"note":"Assistant/Calendars/personal/collect the parcel (d5qz).md","events":[],"restored":[],"warnings":[],"items":[]}',0);
INSERT INTO "effects" VALUES('u2ey',1,1,'applied','{"kind":"add_event","title":"Bins","start":"2027-01-12T07:30:00","end":null,"zone":null,"repeat":"FREQ=WEEKLY;INTERVAL=2;BYDAY=TU","location":"","details":"","remind":false,"calendar":"personal","attendees":[]}',0,'','{"text":"Event: Bins, every 2 weeks on Tuesday. Next: Tue 12 Jan 07:30, Tue 26 Jan 07:30, Tue 9 Feb 07:30","details":[],"note":"Assistant/Calendars/personal/Bins (u2ey).md","events":["u2ey-1@vault-assistant"],"restored":[],"warnings":[],"items":[]}',0);
INSERT INTO "effects" VALUES('r7hs',1,1,'applied','{"kind":"remember","text":"no flights under 800 km"}',0,'','{"text":"Remembered: no flights under 800 km","details":[],"note":"Assistant/Memory.md","events":[],"restored":[],"warnings":[],"items":[]}',0);
INSERT INTO "effects" VALUES('n8hr',1,1,'applied','{"schedule":"every Friday 17:00","request":"todo: water the plants","zone":null,"paused":false,"kind":"put_routine","name":"Todo water the plants","replace":false,"version":""}',0,'','{"text":"Routine: Todo water the plants, next Fri 15 Jan 17:00, Fri 22 Jan 17:00, Fri 29 Jan 17:00","details":[],"note":"Assistant/Routines/Todo water the plants.md","events":[],"restored":[],"warnings":[],"items":[]}',0);
INSERT INTO "effects" VALUES('v2ru',1,1,'applied','{"kind":"write_report","title":"E-readers","body":"Take the second.\n\n- It is light.\n- It is cheap.\n- It reads EPUB.","is_annex":false,"quotations":[]}',0,'','{"text":"Report: E-readers","details":[],"note":"Assistant/Reports/2027-01-11 E-readers (v2ru).md","events":[],"restored":[],"warnings":[],"items":[]}',0);
INSERT INTO "effects" VALUES('e8pj',1,1,'applied','{"question":"Tuesday or Friday?","default":"","choices":[],"kind":"ask_owner"}',0,'','{"text":"Question: Tuesday or Friday?","details":[],"note":null,"events":[],"restored":[],"warnings":[],"items":[]}',0);
INSERT INTO "effects" VALUES('y6bj',1,1,'dropped','{"kind":"removed","stored_kind":"Grüße"}',0,'','{"text":"Grüße","details":["Grüße"],"note":"Grüße","events":["Grüße"],"restored":["Grüße"],"warnings":["Grüße"],"items":["Grüße"]}',0);
INSERT INTO "effects" VALUES('y6bj',2,1,'dropped','{"kind":"ignore_tap","why":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',3,1,'dropped','{"kind":"ignore_second_tap","why":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',4,1,'dropped','{"kind":"show_status"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',5,1,'dropped','{"question":"Grüße","default":"Grüße","choices":["Grüße"],"kind":"ask_owner"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',6,1,'dropped','{"kind":"stay_silent"}',1,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',7,1,'dropped','{"kind":"write_report","title":"Grüße","body":"Grüße","is_annex":true,"quotations":["Grüße"]}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',8,1,'dropped','{"kind":"import_inbox"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',9,1,'dropped','{"kind":"set_away","until":"2027-01-11"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',10,1,'dropped','{"kind":"flag_urgent","text":"Grüße","deadline":"2027-01-11T07:00:00Z"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',11,1,'dropped','{"kind":"find","query":"Grüße","page":2}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',12,1,'dropped','{"kind":"show_agenda","first":"2027-01-11","last":"2027-01-11"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',13,1,'dropped','{"kind":"add_event","title":"Grüße","start":"2027-01-11T07:00:00","end":"2027-01-11T07:00:00","zone":"Grüße","repeat":"Grüße","location":"Grüße","details":"Grüße","remind":true,"calendar":"Grüße","attendees":["Grüße"]}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',14,1,'dropped','{"kind":"change_event","ref":"Grüße","occurrence":"2027-01-11T07:00:00","cancel":true,"start":"2027-01-11T07:00:00","end":"2027-01-11T07:00:00","repeat":"Grüße","title":"Grüße","location":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',15,1,'dropped','{"kind":"snooze","until":"2027-01-11T07:00:00Z","request":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',16,1,'dropped','{"kind":"import_events","calendar":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',17,1,'dropped','{"to":"Grüße","subject":"Grüße","body":"Grüße","thread":["Grüße"],"remark":"Grüße","kind":"draft"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',18,1,'dropped','{"kind":"control","action":"cancel","target":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',19,1,'dropped','{"kind":"show_help"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',20,1,'dropped','{"kind":"tick_todo","words":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',21,1,'dropped','{"kind":"show_due","first":"2027-01-11","last":"2027-01-11"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',22,1,'dropped','{"title":"Grüße","priority":"high","due":"2027-01-11","repeat":"Grüße","details":["Grüße"],"kind":"add_todo","goal":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',23,1,'dropped','{"kind":"change_todo","ref":"Grüße","status":"done","due":"2027-01-11","undate":true,"priority":"high","title":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',24,1,'dropped','{"kind":"tidy_todos","action":"sort"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',25,1,'dropped','{"kind":"add_goals","goals":["Grüße"]}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',26,1,'dropped','{"kind":"change_task","ref":"Grüße","status":"done","due":"2027-01-11","undate":true,"priority":"high","title":"Grüße","path":"Grüße","bearings":["Grüße","Grüße",2,2,true],"words":"Grüße","dated":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',27,1,'dropped','{"kind":"put_back","labels":["Grüße"]}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',28,1,'dropped','{"until":"2027-01-11T07:00:00Z","mail_from":["Grüße"],"note":"Grüße","kind":"wait"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',29,1,'dropped','{"until":"2027-01-11T07:00:00Z","mail_from":["Grüße"],"note":"Grüße","kind":"move_wait","errand":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',30,1,'dropped','{"kind":"end_wait","errand":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',31,1,'dropped','{"kind":"keep_reply","mails":[{"key":"Grüße","sender":"Grüße","subject":"Grüße","is_proven":true,"text":"Grüße","round":2}]}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',32,1,'dropped','{"kind":"tell_in_digest","senders":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',33,1,'dropped','{"kind":"show_waits"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',34,1,'dropped','{"to":"Grüße","subject":"Grüße","body":"Grüße","thread":["Grüße"],"remark":"Grüße","kind":"invite","event":{"kind":"add_event","title":"Grüße","start":"2027-01-11T07:00:00","end":"2027-01-11T07:00:00","zone":"Grüße","repeat":"Grüße","location":"Grüße","details":"Grüße","remind":true,"calendar":"Grüße","attendees":["Grüße"]},"organizer":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',35,1,'dropped','{"kind":"remember","text":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',36,1,'dropped','{"kind":"change_memory","old":"Grüße","new":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',37,1,'dropped','{"kind":"add_instruction","text":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',38,1,'dropped','{"kind":"save_skill","name":"Grüße","description":"Grüße","body":"Grüße","replace":true,"version":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',39,1,'dropped','{"kind":"create_note","path":"Grüße","body":"Grüße","final":true,"template":"Grüße","had_code":true}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',40,1,'dropped','{"kind":"edit_note","path":"Grüße","old":"Grüße","new":"Grüße","final":true}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',41,1,'dropped','{"kind":"add_to_daily_note","path":"Grüße","old":"Grüße","new":"Grüße","final":true,"day":"2027-01-11"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',42,1,'dropped','{"kind":"move_notes","moves":[{"path":"Grüße","to":"Grüße","is_foreign":true}]}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',43,1,'dropped','{"kind":"save_attachment","file":"Grüße","path":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',44,1,'dropped','{"kind":"set_properties","path":"Grüße","changes":[{"key":"Grüße","value":"anything","add":["anything"],"remove":["anything"]}],"before":{"Grüße":"anything"},"addresses":["Grüße"],"is_foreign":true}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',45,1,'dropped','{"schedule":"Grüße","request":"Grüße","zone":"Grüße","paused":true,"kind":"put_routine","name":"Grüße","replace":true,"version":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',46,1,'dropped','{"kind":"put_watch","title":"Grüße","ref":"Grüße","condition":"Grüße","minutes":2,"ping":true,"until":"2027-01-11","keep":true}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',47,1,'dropped','{"kind":"watch_met","finding":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',48,1,'dropped','{"kind":"link_result","task":"Grüße","note":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',49,1,'dropped','{"kind":"make_newspaper","without":["Grüße"],"reports":true,"images":true,"by_mail":true}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',50,1,'dropped','{"kind":"mark_read_on_feedbin","after_mail":true}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',51,1,'dropped','{"kind":"deliver_edition","day":"2027-01-11","number":2,"contents":{"Grüße":2},"posts":{"Grüße":["Grüße"]},"by_mail":true}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',52,1,'dropped','{"kind":"survey_consoles"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',53,1,'dropped','{"kind":"offer_key","pane":"Grüße","key":"y"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',54,1,'dropped','{"kind":"press_key","target":{"id":"Grüße","name":"Grüße","tty":"Grüße","pid":2,"expected":"Grüße","ending":"Grüße"},"key":"y"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',55,1,'dropped','{"kind":"pull_changes","commit":"Grüße","changes":[{"path":"Grüße","before":"Grüße","after":"Grüße"}]}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',56,1,'dropped','{"kind":"show_history"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',57,1,'dropped','{"kind":"revert_change","change":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',58,1,'dropped','{"kind":"call_outside","server":"Grüße","tool":"Grüße","arguments":{"Grüße":"anything"}}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',59,1,'dropped','{"kind":"recheck","target":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',60,1,'dropped','{"kind":"review","since":"2027-01-11T07:00:00Z","remark":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',61,1,'dropped','{"kind":"reject_change","note":"Grüße","summary":"Grüße","gate":"scope","reason":"Grüße","wording":"Grüße","is_final":true}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',62,1,'dropped','{"kind":"revise","changes":[{"summary":"Grüße","reason":"Grüße","edit":{"note":"Grüße","old":"Grüße","new":"Grüße"}}],"read":{"Grüße":"Grüße"}}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',63,1,'dropped','{"kind":"show_rejections"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',64,1,'dropped','{"kind":"transcribe","recordings":[{"name":"Grüße","media_type":"Grüße","text":"Grüße","file":"Grüße","own":true}]}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',65,1,'dropped','{"kind":"set_times","digest_at":"07:00:00","quiet_from":"07:00:00","quiet_until":"07:00:00","journey":{"place":"Grüße","zone":"Grüße","first":"2027-01-11","last":"2027-01-11"},"is_back":true,"answers":"Grüße"}',0,'',NULL,0);
INSERT INTO "effects" VALUES('y6bj',66,1,'dropped','{"kind":"refuse_setting","why":"Grüße"}',0,'',NULL,0);
CREATE TABLE events (
        path TEXT PRIMARY KEY,
        calendar TEXT NOT NULL,
        uid TEXT NOT NULL,
        signature TEXT NOT NULL,
        gone FLAG NOT NULL DEFAULT 0,
        first_day INTEGER,
        last_day INTEGER,
        reminded_until MOMENT NOT NULL,
        remind_at MOMENT,
        event TEXT NOT NULL
    , likeness TEXT NOT NULL DEFAULT '');
INSERT INTO "events" VALUES('Assistant/Calendars/personal/collect the parcel (d5qz).md','personal','d5qz-1@vault-assistant','116 1798707505779197726 1798707505779197726 Europe/Berlin None',0,739995,739995,1799650799.12162,1799940600,'{"uid": "d5qz-1@vault-assistant", "title": "collect the parcel", "start": {"wall": "2027-01-14T16:30:00", "zone": "Europe/Berlin", "fold": 0}, "end": null, "repeat": null, "skip": [], "also": [], "location": "", "description": "", "alarm": true, "sequence": 0, "modified": {"wall": "2027-01-11T07:00:00", "zone": "UTC", "fold": 0}}','a42b2d0c7f216f36cd17');
INSERT INTO "events" VALUES('Assistant/Calendars/personal/Bins (u2ey).md','personal','u2ey-1@vault-assistant','153 1798707505780566017 1798707505780566017 Europe/Berlin None',0,NULL,NULL,1.7996508009297640324e+09,NULL,'{"uid": "u2ey-1@vault-assistant", "title": "Bins", "start": {"wall": "2027-01-12T07:30:00", "zone": "Europe/Berlin", "fold": 0}, "end": null, "repeat": "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU", "skip": [], "also": [], "location": "", "description": "", "alarm": false, "sequence": 0, "modified": {"wall": "2027-01-11T07:00:00", "zone": "UTC", "fold": 0}}','18e4f7e6ec44be61b2b9');
CREATE TABLE faults (
        key TEXT PRIMARY KEY,
        since MOMENT NOT NULL,
        urgent_at MOMENT,
        text TEXT NOT NULL
    , needs_owner FLAG NOT NULL DEFAULT 0) WITHOUT ROWID;
CREATE TABLE items (
        seq INTEGER PRIMARY KEY,
        kind TEXT NOT NULL,
        key TEXT NOT NULL,
        text TEXT NOT NULL,
        maker TEXT,
        section TEXT NOT NULL,
        signature TEXT NOT NULL,
        state TEXT NOT NULL,
        UNIQUE (kind, key)
    );
INSERT INTO "items" VALUES(1,'todo','^va-g259-1','- [ ] renew passport ⏫ 📅 2027-03-31 ^va-g259-1','g259','high','','present');
INSERT INTO "items" VALUES(2,'calendars','personal/collect the parcel (d5qz).md','---
title: collect the parcel
start: 2027-01-14T16:30:00
remind: true
uid: d5qz-1@vault-assistant
request: d5qz
---
','d5qz','','116 1798707505779197726 1798707505779197726','present');
INSERT INTO "items" VALUES(3,'calendars','personal/Bins (u2ey).md','---
title: Bins
start: 2027-01-12T07:30:00
timezone: Europe/Berlin
repeat: FREQ=WEEKLY;INTERVAL=2;BYDAY=TU
uid: u2ey-1@vault-assistant
request: u2ey
---
','u2ey','','153 1798707505780566017 1798707505780566017','present');
INSERT INTO "items" VALUES(4,'routines','Todo water the plants.md','---
schedule: every Friday 17:00
paused: false
---
todo: water the plants
','n8hr','','74 1798707505810135725 1798707505810135725','present');
INSERT INTO "items" VALUES(5,'memory','ec21554ac190560fcbd1','no flights under 800 km (2027-01-11, inbox r7hs)','r7hs','','','present');
INSERT INTO "items" VALUES(6,'reports','2027-01-11 E-readers (v2ru).md','---
request: v2ru
date: 2027-01-11T08:00:03
model: scripted
cost: 0.0006
---
> [!quote]- You asked
> Compare three e-readers

> [!info] Nothing was changed.

Take the second.

- It is light.
- It is cheap.
- It reads EPUB.
','v2ru','','223 1798707509119777116 1798707509124218369','present');
CREATE TABLE jottings (
        seq INTEGER PRIMARY KEY,
        path TEXT NOT NULL,
        digest TEXT NOT NULL,
        request TEXT,
        place TEXT NOT NULL,
        text TEXT NOT NULL
    );
INSERT INTO "jottings" VALUES(1,'Inbox.md','844c7d139c45de892a1d','g259','present','todo: renew passport by 31 March !high');
INSERT INTO "jottings" VALUES(2,'Inbox.md','0b0746d47a62ad94f74a','d5qz','present','remind me Thursday 16:30 to collect the parcel');
INSERT INTO "jottings" VALUES(3,'Inbox.md','4df4dd531f779ff4c8ef','u2ey','present','calendar: Bins every second Tuesday 07:30');
INSERT INTO "jottings" VALUES(4,'Inbox.md','11f13dbe3c5b2438a318','r7hs','present','remember: no flights under 800 km');
INSERT INTO "jottings" VALUES(5,'Inbox.md','8b060fd33dbb26a46994','n8hr','present','routine: every Friday 17:00: todo: water the plants');
INSERT INTO "jottings" VALUES(6,'Inbox.md','8e22d1880d9c145cb11e','v2ru','present','Compare three e-readers');
INSERT INTO "jottings" VALUES(7,'Inbox.md','a9c6fe4b7cf078b1cc6d','e8pj','present','Which day suits Anna?');
CREATE TABLE messages (
        seq INTEGER PRIMARY KEY,
        key TEXT NOT NULL UNIQUE,
        channel TEXT NOT NULL,
        state TEXT NOT NULL DEFAULT 'pending',
        changed MOMENT NOT NULL,
        reason TEXT NOT NULL DEFAULT '',
        message TEXT NOT NULL
    );
INSERT INTO "messages" VALUES(1,'Grüße','Grüße','sent',1799650800,'','{"key":"Grüße","channel":"Grüße","reply_to":{"Grüße":"anything"},"request":"Grüße","subject":"Grüße","text":"Grüße","problem":"Grüße","failed":true,"question":{"question":"Grüße","default":"Grüße","choices":["Grüße"]},"receipts":[{"text":"Grüße","details":["Grüße"],"note":"Grüße","events":["Grüße"],"restored":["Grüße"],"warnings":["Grüße"],"items":["Grüße"]}],"drafts":[{"to":"Grüße","subject":"Grüße","body":"Grüße","thread":["Grüße"],"remark":"Grüße"}],"quotations":["Grüße"],"enclosures":[{"name":"Grüße","media_type":"Grüße","file":"file"}],"proposal":["Grüße"],"taps":[{"label":"Grüße","words":"Grüße","stamp":"Grüße","about":"Grüße"}],"note":"Grüße","cost":1.5,"ping":true}');
CREATE TABLE notices (
        seq INTEGER PRIMARY KEY,
        key TEXT NOT NULL UNIQUE,
        at MOMENT NOT NULL,
        kind TEXT NOT NULL,
        state TEXT NOT NULL DEFAULT 'new',
        digested FLAG NOT NULL DEFAULT 0,
        deadline MOMENT,
        text TEXT NOT NULL
    );
CREATE TABLE occurrences (
        item TEXT NOT NULL,
        due MOMENT NOT NULL,
        at MOMENT NOT NULL,
        ending TEXT NOT NULL,
        PRIMARY KEY (item, due)
    ) WITHOUT ROWID;
CREATE TABLE origins (item TEXT PRIMARY KEY, request TEXT NOT NULL, is_clean FLAG NOT NULL DEFAULT 0) WITHOUT ROWID;
INSERT INTO "origins" VALUES('Assistant/Calendars/personal/Bins (u2ey).md','u2ey',0);
INSERT INTO "origins" VALUES('Assistant/Calendars/personal/collect the parcel (d5qz).md','d5qz',0);
INSERT INTO "origins" VALUES('Assistant/Reports/2027-01-11 E-readers (v2ru).md','v2ru',0);
INSERT INTO "origins" VALUES('^va-g259-1','g259',0);
INSERT INTO "origins" VALUES('task:renew passport','g259',0);
CREATE TABLE pastes (
        seq INTEGER PRIMARY KEY,
        note TEXT NOT NULL,
        request TEXT,
        stands FLAG NOT NULL DEFAULT 0,
        text TEXT NOT NULL
    );
CREATE TABLE places (key TEXT PRIMARY KEY, setting TEXT NOT NULL, path TEXT NOT NULL);
INSERT INTO "places" VALUES('inbox','Inbox.md','Inbox.md');
INSERT INTO "places" VALUES('inbox_folder','Inbox','Inbox');
INSERT INTO "places" VALUES('todo','To-do.md','To-do.md');
INSERT INTO "places" VALUES('goals','Goals.md','Goals.md');
INSERT INTO "places" VALUES('status','Assistant/Status.md','Assistant/Status.md');
INSERT INTO "places" VALUES('today','Assistant/Today.md','Assistant/Today.md');
INSERT INTO "places" VALUES('archive','Assistant/Archive.md','Assistant/Archive.md');
INSERT INTO "places" VALUES('memory','Assistant/Memory.md','Assistant/Memory.md');
INSERT INTO "places" VALUES('instructions','Assistant/Instructions.md','Assistant/Instructions.md');
INSERT INTO "places" VALUES('times','Assistant/Times.md','Assistant/Times.md');
INSERT INTO "places" VALUES('skills','Assistant/Skills','Assistant/Skills');
INSERT INTO "places" VALUES('reports','Assistant/Reports','Assistant/Reports');
INSERT INTO "places" VALUES('calendars','Assistant/Calendars','Assistant/Calendars');
INSERT INTO "places" VALUES('routines','Assistant/Routines','Assistant/Routines');
INSERT INTO "places" VALUES('watches','Assistant/Watches','Assistant/Watches');
INSERT INTO "places" VALUES('log','Assistant/Log','Assistant/Log');
CREATE TABLE refusals (
        seq INTEGER PRIMARY KEY,
        channel TEXT NOT NULL,
        key TEXT NOT NULL,
        at MOMENT NOT NULL,
        sender TEXT NOT NULL,
        subject TEXT NOT NULL,
        reason TEXT NOT NULL,
        UNIQUE (channel, key)
    );
CREATE TABLE requests (
        seq INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        channel TEXT NOT NULL,
        key TEXT NOT NULL,
        received MOMENT NOT NULL,
        written MOMENT NOT NULL,
        parent TEXT,
        thread TEXT NOT NULL,
        state TEXT NOT NULL,
        awaits TEXT,
        ending TEXT,
        round INTEGER NOT NULL DEFAULT 1,
        changed MOMENT NOT NULL,
        tainted FLAG NOT NULL,
        reason TEXT NOT NULL DEFAULT '',
        obstacle TEXT NOT NULL DEFAULT '',
        note TEXT,
        model TEXT NOT NULL DEFAULT '',
        subject TEXT NOT NULL,
        reply_to TEXT NOT NULL,
        text TEXT NOT NULL,
        answer TEXT NOT NULL DEFAULT '',
        attachments TEXT NOT NULL,
        job TEXT,
        revision INTEGER NOT NULL DEFAULT 0,
        heard TEXT NOT NULL DEFAULT '[]', or_written MOMENT, step INTEGER NOT NULL DEFAULT 0, ending_so_far TEXT, reason_so_far TEXT NOT NULL DEFAULT '', approved_from INTEGER NOT NULL DEFAULT 0, approver TEXT, answered MOMENT,
        UNIQUE (channel, key)
    );
INSERT INTO "requests" VALUES(1,'g259','inbox','3086417d573641f7aedf097b20c45625',1.7996508001027789116e+09,1.79965080010843491561e+09,NULL,'g259','done',NULL,NULL,1,1.79965080028108191491e+09,0,'','',NULL,'','','null','todo: renew passport by 31 March !high','','[]',NULL,8,'[]',NULL,0,NULL,'',0,NULL,1.79965080028108191491e+09);
INSERT INTO "requests" VALUES(2,'d5qz','inbox','f16cba2e20d34492bee75083117d9ca5',1.7996508001027789116e+09,1799650800.12162,NULL,'d5qz','done',NULL,NULL,1,1.79965080028108191491e+09,0,'','',NULL,'','','null','remind me Thursday 16:30 to collect the parcel','','[]',NULL,9,'[]',NULL,0,NULL,'',0,NULL,1.79965080028108191491e+09);
INSERT INTO "requests" VALUES(3,'u2ey','inbox','359f06dcaae24be3bbce4bcd404ad1b9',1.7996508001027789116e+09,1.79965080012260699275e+09,NULL,'u2ey','done',NULL,NULL,1,1.79965080028108191491e+09,0,'','',NULL,'','','null','calendar: Bins every second Tuesday 07:30','','[]',NULL,10,'[]',NULL,0,NULL,'',0,NULL,1.79965080028108191491e+09);
INSERT INTO "requests" VALUES(4,'r7hs','inbox','48f810861f5f486fb3f0ae55a9defc9f',1.7996508001027789116e+09,1.79965080012338495257e+09,NULL,'r7hs','done',NULL,NULL,1,1.79965080028108191491e+09,0,'','',NULL,'','','null','remember: no flights under 800 km','','[]',NULL,11,'[]',NULL,0,NULL,'',0,NULL,1.79965080028108191491e+09);
INSERT INTO "requests" VALUES(5,'n8hr','inbox','03ea8fbe21184900b42013889046694d',1.7996508001027789116e+09,1.79965080012415099136e+09,NULL,'n8hr','done',NULL,NULL,1,1.79965080028108191491e+09,0,'','',NULL,'','','null','routine: every Friday 17:00: todo: water the plants','','[]',NULL,12,'[]',NULL,0,NULL,'',0,NULL,1.79965080028108191491e+09);
INSERT INTO "requests" VALUES(6,'v2ru','inbox','d7e7f26d0f6f47d3a9fd6862d8cd1733',1.7996508001027789116e+09,1.79965080012485790245e+09,NULL,'v2ru','done',NULL,NULL,1,1.79965080365613508224e+09,0,'','','Assistant/Reports/2027-01-11 E-readers (v2ru).md','scripted','','null','Compare three e-readers','# E-readers

Take the second.

- It is light.
- It is cheap.
- It reads EPUB.','[]',NULL,16,'[]',NULL,0,NULL,'',0,NULL,1.79965080365613508224e+09);
INSERT INTO "requests" VALUES(7,'e8pj','inbox','2b29cd52727041e68cd3cd45f2194808',1.7996508001027789116e+09,1.79965080012555599217e+09,NULL,'e8pj','waiting','answer',NULL,1,1.79965080386531090734e+09,0,'Question: Tuesday or Friday? Answer with “e8pj: …”.','',NULL,'scripted','','null','Which day suits Anna?','','[]',NULL,18,'[]',NULL,0,NULL,'',0,NULL,1.79965080386531090734e+09);
INSERT INTO "requests" VALUES(8,'y6bj','mail','every-effect',1799650800,1799650800,NULL,'y6bj','cancelled',NULL,NULL,1,1799650800,1,'','',NULL,'','','{"to": "me@example.org"}','One effect of every kind','','[{"name":"Grüße","media_type":"Grüße","text":"Grüße","file":"Grüße","own":true}]',NULL,19,'[]',NULL,0,NULL,'',0,NULL,NULL);
CREATE TABLE routines (
        path TEXT PRIMARY KEY,
        state TEXT NOT NULL,
        schedule TEXT NOT NULL,
        start MOMENT NOT NULL,
        zone TEXT NOT NULL,
        rule TEXT NOT NULL,
        request TEXT NOT NULL,
        is_review FLAG NOT NULL,
        ran_until MOMENT NOT NULL,
        last_run TEXT
    );
INSERT INTO "routines" VALUES('Assistant/Routines/Weekly review.md','active','every Sunday 18:00 (Europe/Berlin)',1800205200,'Europe/Berlin','FREQ=WEEKLY;BYDAY=SU','Write my weekly review from the facts given, under the title "Weekly review": how each goal moved, which stale to-dos to do or drop, what failed, and what it cost. Suggest at most three things for next week. Change nothing.',1,1.79965080013124299048e+09,NULL);
INSERT INTO "routines" VALUES('Assistant/Routines/Todo water the plants.md','active','every Friday 17:00 (Europe/Berlin)',1800028800,'Europe/Berlin','FREQ=WEEKLY;BYDAY=FR','todo: water the plants',0,1.79965080028108191491e+09,NULL);
CREATE TABLE spend (
        seq INTEGER PRIMARY KEY,
        request TEXT NOT NULL,
        round INTEGER NOT NULL,
        at MOMENT NOT NULL,
        model TEXT NOT NULL,
        dollars REAL NOT NULL,
        input_tokens INTEGER NOT NULL,
        output_tokens INTEGER NOT NULL,
        priced FLAG NOT NULL,
        state TEXT NOT NULL
    , step INTEGER NOT NULL DEFAULT 0);
INSERT INTO "spend" VALUES(1,'e8pj',1,1.79965080060599088673e+09,'scripted',0.0006,100,20,1,'settled',0);
INSERT INTO "spend" VALUES(2,'v2ru',1,1.79965080061782097811e+09,'scripted',0.0006,100,20,1,'settled',0);
CREATE TABLE state (
        name TEXT NOT NULL,
        key TEXT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (name, key)
    ) WITHOUT ROWID;
INSERT INTO "state" VALUES('blanked','','["OPENAI_API_KEY 93dfd2cc"]');
INSERT INTO "state" VALUES('delegation:since','','1798707504.2853687');
INSERT INTO "state" VALUES('digest','','{"day": 739992, "since": 1799564400.443012, "until": 1799564400.443012, "rewound": null}');
INSERT INTO "state" VALUES('duties','','["Vault", "Blanking secrets", "Times", "Journeys", "Private folders", "To-do list", "Vanished items", "Event notes", "Search index", "New skills", "Inbox", "Daily note", "Routines", "Watches", "Tagged tasks", "Rules", "Delivery", "History", "Errands", "Workers", "Reminders", "Pings", "Digest", "Calendar feeds", "Inbox sweep", "Skills and instructions", "Bases", "Tidying the home", "Conflict copies", "Errand notes", "Today note", "Status note"]');
INSERT INTO "state" VALUES('evidence:verdicts','v2ru','{"round": 1, "unfound": [], "remark": "No source was read for this answer."}');
INSERT INTO "state" VALUES('feed:built','personal','["2 2027-01 False", "8473 1798707506224029726 1798707506226448732", "8473 1798707506232084223 1798707506238448732"]');
INSERT INTO "state" VALUES('history:recorded','','[5, "50e03670fd935d480a7d"]');
INSERT INTO "state" VALUES('homes','','{"name": "raspberrypi (0a1b2c)", "status": "e3b0c44298fc1c149afb", "since": 0, "stands_back": false}');
INSERT INTO "state" VALUES('inbox:last-added','','1798707504.464539');
INSERT INTO "state" VALUES('inbox:places','','["Inbox", "Inbox.md", "To-do.md"]');
INSERT INTO "state" VALUES('inbox:quiet','','["cfca450cc163234dbcc8", 1799650800.822015]');
INSERT INTO "state" VALUES('inbox:text','','"> [!summary]+ Status\n> ![[Assistant/Status]]\n\n> [!tip]- What to write\n> One request per line. It is taken once you stop typing.\n>\n> `todo: renew passport by 31 March !high`\n> `remind me Thursday 16:30 to collect the parcel`\n> `event: Dentist on Friday at 9`\n> Or anything else, in your own words.\n\ntodo: renew passport by 31 March !high\nremind me Thursday 16:30 to collect the parcel\ncalendar: Bins every second Tuesday 07:30\nremember: no flights under 800 km\nroutine: every Friday 17:00: todo: water the plants\nCompare three e-readers\nWhich day suits Anna?\n"');
INSERT INTO "state" VALUES('initialised','','true');
INSERT INTO "state" VALUES('lookalikes','','{"Inbox.md": [], "To-do.md": []}');
INSERT INTO "state" VALUES('moves:vault','','"/home/pi/Vault"');
INSERT INTO "state" VALUES('skills:given','','["morning-mail"]');
INSERT INTO "state" VALUES('status','','["1a703443e96258bceb8e", 1799650803.944507]');
INSERT INTO "state" VALUES('times:configured','','{"digest_at": "07:30:00", "quiet": ["22:00:00", "07:00:00"]}');
INSERT INTO "state" VALUES('todo:ours','','"abdc8fcfddcb54f2ad11"');
INSERT INTO "state" VALUES('todo:seen','','"abdc8fcfddcb54f2ad11"');
INSERT INTO "state" VALUES('todo:ticked','','{}');
INSERT INTO "state" VALUES('vanished:looked','','20818.0');
INSERT INTO "state" VALUES('vanished:writes','','{"todo": 5, "calendars": 5, "routines": 5, "watches": 0, "memory": 5, "skills": 0, "reports": 6}');
INSERT INTO "state" VALUES('views','errands','["Assistant/Errands.base", "aabdcb94b0a0a2e48a7d"]');
INSERT INTO "state" VALUES('views','events','["Assistant/Events.base", "66553aa0f9468e4203d5"]');
INSERT INTO "state" VALUES('views','reports','["Assistant/Reports.base", "778eb85ab6db1f184318"]');
CREATE TABLE task_lines (
        line TEXT PRIMARY KEY,
        ref TEXT NOT NULL,
        ours FLAG NOT NULL,
        shared FLAG NOT NULL,
        since MOMENT NOT NULL
    ) WITHOUT ROWID;
INSERT INTO "task_lines" VALUES('- [ ] renew passport ⏫ 📅 2027-03-31 ^va-g259-1','va-g259-1',1,0,1.79965080028108191491e+09);
INSERT INTO "task_lines" VALUES('> Tick, reword, move or delete anything. The assistant adds at the end of a section and never re-sorts unasked. The ranked view is [[Assistant/Today|Today]].','',0,1,1.79965080004523801798e+09);
INSERT INTO "task_lines" VALUES('> [!tip]- This list is yours','',0,1,1.79965080004523801798e+09);
CREATE TABLE thread_tokens (token TEXT PRIMARY KEY, request TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE ticks (
        seq INTEGER PRIMARY KEY,
        at MOMENT NOT NULL,
        description TEXT NOT NULL
    );
CREATE TABLE writes (
        seq INTEGER PRIMARY KEY,
        request TEXT,
        key TEXT NOT NULL,
        path TEXT NOT NULL,
        at MOMENT NOT NULL,
        state TEXT NOT NULL,
        after_digest TEXT NOT NULL,
        hunks TEXT NOT NULL,
        created FLAG NOT NULL,
        before BLOB,
        UNIQUE (key, path)
    );
INSERT INTO "writes" VALUES(1,'g259','g259-1','To-do.md',1.79965080028108191491e+09,'written','abdc8fcfddcb54f2ad11','[{"at": 4, "removed": [], "added": ["- [ ] renew passport \u23eb \ud83d\udcc5 2027-03-31 ^va-g259-1\n"], "above": ["## High", "", "> Tick, reword, move or delete anything. The assistant adds at the end of a section and never re-sorts unasked. The ranked view is [[Assistant/Today|Today]]."], "below": ["", "## Medium", ""], "copies": {}, "before": "904697f5d15253df", "after": "abdc8fcfddcb54f2"}]',0,X'7801358EB10E82500C4577BEE21A56D13F207173D08D8D30BCD02A8DF26A5E0B84C48FF7897169EF6D724E5AA3DDB9BCBA0ACD2086A79823EF55A764458D46FAC71E89174DB4C7A8334313889FEC8C10571F24DE0F99CDCD2CC3213A029121383C5F3912F48600E3DE4563860891674ED95A9926374C31D883E9A74921E68C5978F93ED2B6A7BFF7D82885F5BDCDAE3B144559E22CF7610B572699C62D5E74293E61D24874');
INSERT INTO "writes" VALUES(2,'d5qz','d5qz-1','Assistant/Calendars/personal/collect the parcel (d5qz).md',1.79965080028108191491e+09,'written','d7788eeb24fd5a7ca2bc','[]',1,NULL);
INSERT INTO "writes" VALUES(3,'u2ey','u2ey-1','Assistant/Calendars/personal/Bins (u2ey).md',1.79965080028108191491e+09,'written','14474747d82a74eacb35','[]',1,NULL);
INSERT INTO "writes" VALUES(4,'r7hs','r7hs-1','Assistant/Memory.md',1.79965080028108191491e+09,'written','92429529474945406f59','[{"at": 3, "removed": [], "added": ["- no flights under 800 km (2027-01-11, inbox r7hs)\n"], "above": ["", "> What the assistant knows about you, one fact per line. Edit or delete any of it, or write `remember: \u2026` in the inbox.", "> [!tip]- What this is"], "below": [], "copies": {}, "before": "20d798265b7d098a", "after": "9242952947494540"}]',0,X'7801358D310EC2400C04FB7BC5D2431E40918E375020A4DC1147B148ECC87614D2F11A1EC64BB8866AB5A31D6D8BDB2178B99F701D73204676B0A7F65F09D99D3DB2049EA29B23175D03BBAE47A81086FC082C649858A8C1A5E7801A7A9A28AA2C3B7400471D1B36E3CA3AA399E64276C6F7FDE9C0526FA946D15793D20F673C32BB');
INSERT INTO "writes" VALUES(5,'n8hr','n8hr-1','Assistant/Routines/Todo water the plants.md',1.79965080028108191491e+09,'written','913ae79963c35543c24b','[]',1,NULL);
INSERT INTO "writes" VALUES(6,'v2ru','v2ru-1','Assistant/Reports/2027-01-11 E-readers (v2ru).md',1.79965080365613508224e+09,'written','ff5850767912ca41a4ff','[]',1,NULL);
CREATE INDEX requests_by_state ON requests (state, changed);
CREATE INDEX requests_in_delivery ON requests (seq) WHERE ending IS NOT NULL;
CREATE INDEX requests_by_thread ON requests (thread);
CREATE INDEX requests_by_revision ON requests (revision);
CREATE INDEX requests_by_time ON requests (written);
CREATE INDEX attempts_by_request ON attempts (request);
CREATE INDEX messages_by_state ON messages (state, channel, changed);
CREATE INDEX writes_by_request ON writes (request);
CREATE INDEX writes_by_path ON writes (path, after_digest);
CREATE INDEX spend_by_request ON spend (request);
CREATE INDEX spend_by_time ON spend (at);
CREATE INDEX jottings_by_place ON jottings (path, place);
CREATE INDEX jottings_by_digest ON jottings (digest);
CREATE INDEX jottings_untaken ON jottings (place) WHERE request IS NULL;
CREATE INDEX jottings_present ON jottings (path) WHERE place = 'present';
CREATE INDEX task_lines_unshared ON task_lines (line) WHERE NOT shared;
CREATE INDEX ticks_by_time ON ticks (at);
CREATE INDEX events_by_uid ON events (uid);
CREATE INDEX events_by_reminder ON events (remind_at) WHERE remind_at IS NOT NULL;
CREATE INDEX notices_by_state ON notices (state, at);
CREATE INDEX notices_by_time ON notices (at);
CREATE INDEX events_by_likeness ON events (likeness);
CREATE INDEX items_not_present ON items (state) WHERE state != 'present';
CREATE INDEX pastes_by_note ON pastes (note);
CREATE INDEX requests_by_approver ON requests (approver) WHERE approver IS NOT NULL;
CREATE INDEX requests_for_review ON requests (id)
        WHERE json_extract(job, '$.kind') = 'review';
CREATE INDEX effects_for_review ON effects (request, number)
        WHERE json_extract(effect, '$.kind') = 'review';
COMMIT;
PRAGMA user_version = 3;
