BEGIN TRANSACTION;
CREATE TABLE assumed_zones (uid TEXT PRIMARY KEY, zone TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE attempts (
        seq INTEGER PRIMARY KEY,
        request TEXT NOT NULL,
        round INTEGER NOT NULL,
        started MOMENT NOT NULL,
        ending TEXT
    );
INSERT INTO "attempts" VALUES(1,'s96s',1,1.79965080014265394209e+09,'finished');
INSERT INTO "attempts" VALUES(2,'s4wm',1,1.79965080014265394209e+09,'finished');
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
        receipt TEXT,
        PRIMARY KEY (request, number)
    );
INSERT INTO "effects" VALUES('w7k7',1,1,'applied','{"title":"renew passport","priority":"high","due":"2027-03-31","repeat":null,"details":[],"kind":"add_todo","goal":null}',0,'','{"text":"To-do added: renew passport (high, due Wed 31 Mar)","details":[],"note":"To-do.md","events":[],"restored":[]}');
INSERT INTO "effects" VALUES('b38s',1,1,'applied','{"kind":"add_event","title":"collect the parcel","start":"2027-01-14T16:30:00","end":null,"zone":null,"repeat":null,"location":"","details":"","remind":true,"calendar":"personal"}',0,'','{"text":"Reminder: Thu 14 Jan 16:30, collect the parcel","details":[],"note":"Assistant/Calendars/personal/collect the parcel (b38s).md","events":[],"restored":[]}');
INSERT INTO "effects" VALUES('m9bc',1,1,'applied','{"kind":"add_event","title":"Bins","start":"2027-01-12T07:30:00","end":null,"zone":null,"repeat":"FREQ=WEEKLY;INTERVAL=2;BYDAY=TU","location":"","details":"","remind":false,"calendar":"personal"}',0,'','{"text":"Event: Bins, every 2 weeks on Tuesday. Next: Tue 12 Jan 07:30, Tue 26 Jan 07:30, Tue 9 Feb 07:30","details":[],"note":"Assistant/Calendars/personal/Bins (m9bc).md","events":["m9bc-1@vault-assistant"],"restored":[]}');
INSERT INTO "effects" VALUES('c48u',1,1,'applied','{"kind":"remember","text":"no flights under 800 km"}',0,'','{"text":"Remembered: no flights under 800 km","details":[],"note":"Assistant/Memory.md","events":[],"restored":[]}');
INSERT INTO "effects" VALUES('d7g3',1,1,'applied','{"schedule":"every Friday 17:00","request":"todo: water the plants","zone":null,"paused":false,"kind":"put_routine","name":"Todo water the plants","replace":false}',0,'','{"text":"Routine: Todo water the plants, next Fri 15 Jan 17:00, Fri 22 Jan 17:00, Fri 29 Jan 17:00","details":[],"note":"Assistant/Routines/Todo water the plants.md","events":[],"restored":[]}');
INSERT INTO "effects" VALUES('s96s',1,1,'applied','{"kind":"write_report","title":"E-readers","body":"Take the second.\n\n- It is light.\n- It is cheap.\n- It reads EPUB."}',0,'','{"text":"Report: E-readers","details":[],"note":"Assistant/Reports/2027-01-11 E-readers (s96s).md","events":[],"restored":[]}');
INSERT INTO "effects" VALUES('s4wm',1,1,'applied','{"question":"Tuesday or Friday?","default":"","kind":"ask_owner"}',0,'','{"text":"Question: Tuesday or Friday?","details":[],"note":null,"events":[],"restored":[]}');
INSERT INTO "effects" VALUES('r92b',1,1,'dropped','{"title":"Grüße","priority":"high","due":"2027-01-11","repeat":"Grüße","details":["Grüße"],"kind":"add_todo","goal":"Grüße"}',0,'','{"text":"Grüße","details":["Grüße"],"note":"Grüße","events":["Grüße"],"restored":["Grüße"]}');
INSERT INTO "effects" VALUES('r92b',2,1,'dropped','{"kind":"change_todo","ref":"Grüße","status":"done","due":"2027-01-11","undate":true,"priority":"high"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',3,1,'dropped','{"kind":"tidy_todos","action":"sort"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',4,1,'dropped','{"kind":"create_note","path":"Grüße","body":"Grüße"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',5,1,'dropped','{"kind":"edit_note","path":"Grüße","old":"Grüße","new":"Grüße"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',6,1,'dropped','{"kind":"write_report","title":"Grüße","body":"Grüße"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',7,1,'dropped','{"to":"Grüße","subject":"Grüße","body":"Grüße","kind":"draft"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',8,1,'dropped','{"kind":"add_goals","goals":["Grüße"]}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',9,1,'dropped','{"kind":"remember","text":"Grüße"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',10,1,'dropped','{"kind":"change_memory","old":"Grüße","new":"Grüße"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',11,1,'dropped','{"kind":"add_instruction","text":"Grüße"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',12,1,'dropped','{"kind":"save_skill","name":"Grüße","description":"Grüße","body":"Grüße","replace":true}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',13,1,'dropped','{"kind":"flag_urgent","text":"Grüße","deadline":"2027-01-11T07:00:00Z"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',14,1,'dropped','{"question":"Grüße","default":"Grüße","kind":"ask_owner"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',15,1,'dropped','{"kind":"stay_silent"}',1,'',NULL);
INSERT INTO "effects" VALUES('r92b',16,1,'dropped','{"kind":"control","action":"cancel","target":"Grüße"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',17,1,'dropped','{"kind":"import_inbox"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',18,1,'dropped','{"kind":"call_outside","server":"Grüße","tool":"Grüße","arguments":{"Grüße":"anything"}}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',19,1,'dropped','{"kind":"show_status"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',20,1,'dropped','{"kind":"set_away","until":"2027-01-11"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',21,1,'dropped','{"kind":"find","query":"Grüße"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',22,1,'dropped','{"kind":"add_event","title":"Grüße","start":"2027-01-11T07:00:00","end":"2027-01-11T07:00:00","zone":"Grüße","repeat":"Grüße","location":"Grüße","details":"Grüße","remind":true,"calendar":"Grüße"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',23,1,'dropped','{"kind":"import_events","calendar":"Grüße"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',24,1,'dropped','{"kind":"change_event","ref":"Grüße","occurrence":"2027-01-11T07:00:00","cancel":true,"start":"2027-01-11T07:00:00","end":"2027-01-11T07:00:00","repeat":"Grüße","title":"Grüße","location":"Grüße"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',25,1,'dropped','{"kind":"snooze","until":"2027-01-11T07:00:00Z","request":"Grüße"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',26,1,'dropped','{"schedule":"Grüße","request":"Grüße","zone":"Grüße","paused":true,"kind":"put_routine","name":"Grüße","replace":true}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',27,1,'dropped','{"kind":"put_watch","title":"Grüße","ref":"Grüße","condition":"Grüße","minutes":2,"ping":true,"until":"2027-01-11","keep":true}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',28,1,'dropped','{"kind":"watch_met","finding":"Grüße"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',29,1,'dropped','{"kind":"show_history"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',30,1,'dropped','{"kind":"revert_change","change":"Grüße"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',31,1,'dropped','{"kind":"pull_changes","commit":"Grüße","changes":[{"path":"Grüße","before":"Grüße","after":"Grüße"}]}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',32,1,'dropped','{"kind":"review","since":"2027-01-11T07:00:00Z","remark":"Grüße"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',33,1,'dropped','{"kind":"revise","changes":[{"summary":"Grüße","reason":"Grüße","edit":{"note":"Grüße","old":"Grüße","new":"Grüße"}}],"read":{"Grüße":"Grüße"}}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',34,1,'dropped','{"kind":"reject_change","note":"Grüße","summary":"Grüße","gate":"scope","reason":"Grüße","wording":"Grüße","is_final":true}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',35,1,'dropped','{"kind":"show_rejections"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',36,1,'dropped','{"kind":"survey_consoles"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',37,1,'dropped','{"kind":"offer_key","pane":"Grüße","key":"y"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',38,1,'dropped','{"kind":"press_key","target":{"id":"Grüße","name":"Grüße","tty":"Grüße","pid":2,"expected":"Grüße","ending":"Grüße"},"key":"y"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',39,1,'dropped','{"kind":"make_newspaper","without":["Grüße"],"reports":true,"images":true,"by_mail":true}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',40,1,'dropped','{"kind":"mark_read_on_feedbin"}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',41,1,'dropped','{"day":"2027-01-11","number":2,"contents":{"Grüße":2},"posts":{"Grüße":["Grüße"]},"kind":"deliver_edition","by_mail":true}',0,'',NULL);
INSERT INTO "effects" VALUES('r92b',42,1,'dropped','{"kind":"transcribe","recordings":[{"name":"Grüße","media_type":"Grüße","text":"Grüße","file":"Grüße","own":true}]}',0,'',NULL);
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
INSERT INTO "events" VALUES('Assistant/Calendars/personal/collect the parcel (b38s).md','personal','b38s-1@vault-assistant','140 1798614385217543825 1798614385217543825 Europe/Berlin None',0,739995,739995,1799650799.00656,1799940600,'{"uid": "b38s-1@vault-assistant", "title": "collect the parcel", "start": {"wall": "2027-01-14T16:30:00", "zone": "Europe/Berlin", "fold": 0}, "end": null, "repeat": null, "skip": [], "also": [], "location": "", "description": "", "alarm": true, "sequence": 0, "modified": {"wall": "2027-01-11T07:00:00", "zone": "UTC", "fold": 0}}','a42b2d0c7f216f36cd17');
INSERT INTO "events" VALUES('Assistant/Calendars/personal/Bins (m9bc).md','personal','m9bc-1@vault-assistant','153 1798614385227342018 1798614385227342018 Europe/Berlin None',0,NULL,NULL,1799650799.00656,NULL,'{"uid": "m9bc-1@vault-assistant", "title": "Bins", "start": {"wall": "2027-01-12T07:30:00", "zone": "Europe/Berlin", "fold": 0}, "end": null, "repeat": "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU", "skip": [], "also": [], "location": "", "description": "", "alarm": false, "sequence": 0, "modified": {"wall": "2027-01-11T07:00:00", "zone": "UTC", "fold": 0}}','18e4f7e6ec44be61b2b9');
CREATE TABLE faults (
        key TEXT PRIMARY KEY,
        since MOMENT NOT NULL,
        urgent_at MOMENT,
        text TEXT NOT NULL
    , needs_owner FLAG NOT NULL DEFAULT 0) WITHOUT ROWID;
CREATE TABLE jottings (
        seq INTEGER PRIMARY KEY,
        path TEXT NOT NULL,
        digest TEXT NOT NULL,
        request TEXT,
        place TEXT NOT NULL,
        text TEXT NOT NULL
    );
INSERT INTO "jottings" VALUES(1,'Inbox.md','844c7d139c45de892a1d','w7k7','present','todo: renew passport by 31 March !high');
INSERT INTO "jottings" VALUES(2,'Inbox.md','0b0746d47a62ad94f74a','b38s','present','remind me Thursday 16:30 to collect the parcel');
INSERT INTO "jottings" VALUES(3,'Inbox.md','4df4dd531f779ff4c8ef','m9bc','present','calendar: Bins every second Tuesday 07:30');
INSERT INTO "jottings" VALUES(4,'Inbox.md','11f13dbe3c5b2438a318','c48u','present','remember: no flights under 800 km');
INSERT INTO "jottings" VALUES(5,'Inbox.md','8b060fd33dbb26a46994','d7g3','present','routine: every Friday 17:00: todo: water the plants');
INSERT INTO "jottings" VALUES(6,'Inbox.md','8e22d1880d9c145cb11e','s96s','present','Compare three e-readers');
INSERT INTO "jottings" VALUES(7,'Inbox.md','a9c6fe4b7cf078b1cc6d','s4wm','present','Which day suits Anna?');
CREATE TABLE marks (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID
    ;
INSERT INTO "marks" VALUES('digest','{"day": 739992, "since": 1799564400.149661, "until": 1799564400.149661}');
INSERT INTO "marks" VALUES('duties','["Vault", "Event notes", "To-do list", "Inbox", "Routines", "Watches", "Rules", "Delivery", "History", "Workers", "Reminders", "Pings", "Digest", "Calendar feeds", "Inbox sweep", "Conflict copies", "Skills and instructions", "Search index", "Tidying the home", "Today note", "Status note"]');
INSERT INTO "marks" VALUES('feed:personal','["2 2027-01 False", "7943 1798614385494707053 1798614385494707053", "7943 1798614385495827755 1798614385495827755"]');
INSERT INTO "marks" VALUES('history:recorded','[5, "d5974192c961c3b73569"]');
INSERT INTO "marks" VALUES('inbox:places','["Inbox", "Inbox.md", "To-do.md"]');
INSERT INTO "marks" VALUES('inbox:quiet','["1e449401d4bc4a60d15a", 1799650800.378084]');
INSERT INTO "marks" VALUES('inbox:text','"> [!info]- Status\n> ![[Assistant/Status]]\n\n> [!tip]- What to write\n> One request per line. It is taken once you stop typing.\n>\n> `todo: renew passport by 31 March !high`\n> `remind me Thursday 16:30 to collect the parcel`\n> `event: Dentist on Friday at 9`\n> Or anything else, in your own words.\n\ntodo: renew passport by 31 March !high\nremind me Thursday 16:30 to collect the parcel\ncalendar: Bins every second Tuesday 07:30\nremember: no flights under 800 km\nroutine: every Friday 17:00: todo: water the plants\nCompare three e-readers\nWhich day suits Anna?\n"');
INSERT INTO "marks" VALUES('initialised','true');
INSERT INTO "marks" VALUES('lookalikes','{"Inbox.md": [], "To-do.md": []}');
INSERT INTO "marks" VALUES('status','["3f19aa17069e6d2dfbf5", 1799650802.572796]');
INSERT INTO "marks" VALUES('todo:older-copies','[]');
INSERT INTO "marks" VALUES('todo:ours','"87f60347e4bdb5bca2d3"');
INSERT INTO "marks" VALUES('todo:seen','"87f60347e4bdb5bca2d3"');
INSERT INTO "marks" VALUES('todo:ticked','{}');
CREATE TABLE messages (
        seq INTEGER PRIMARY KEY,
        key TEXT NOT NULL UNIQUE,
        channel TEXT NOT NULL,
        state TEXT NOT NULL DEFAULT 'pending',
        changed MOMENT NOT NULL,
        reason TEXT NOT NULL DEFAULT '',
        message TEXT NOT NULL
    );
INSERT INTO "messages" VALUES(1,'Grüße','Grüße','sent',1799650800,'','{"key":"Grüße","channel":"Grüße","reply_to":{"Grüße":"anything"},"request":"Grüße","subject":"Grüße","text":"Grüße","problem":"Grüße","failed":true,"question":{"question":"Grüße","default":"Grüße"},"receipts":[{"text":"Grüße","details":["Grüße"],"note":"Grüße","events":["Grüße"],"restored":["Grüße"]}],"drafts":[{"to":"Grüße","subject":"Grüße","body":"Grüße"}],"enclosures":[{"name":"Grüße","media_type":"Grüße","file":"file"}],"proposal":["Grüße"],"note":"Grüße","cost":1.5,"ping":true}');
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
CREATE TABLE origins (item TEXT PRIMARY KEY, request TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "origins" VALUES('Assistant/Calendars/personal/Bins (m9bc).md','m9bc');
INSERT INTO "origins" VALUES('Assistant/Calendars/personal/collect the parcel (b38s).md','b38s');
INSERT INTO "origins" VALUES('Assistant/Reports/2027-01-11 E-readers (s96s).md','s96s');
INSERT INTO "origins" VALUES('^va-w7k7-1','w7k7');
INSERT INTO "origins" VALUES('task:renew passport','w7k7');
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
        matter TEXT NOT NULL,
        chore TEXT,
        revision INTEGER NOT NULL DEFAULT 0,
        heard TEXT NOT NULL DEFAULT '[]', or_written MOMENT,
        UNIQUE (channel, key)
    );
INSERT INTO "requests" VALUES(1,'w7k7','inbox','17b847e8df9747d8a77301ae7c0ea7b6',1.79965080000534105304e+09,1.79965080000656199457e+09,NULL,'w7k7','done',NULL,NULL,1,1.79965080006183600425e+09,0,'','',NULL,'','','null','todo: renew passport by 31 March !high','','[]',NULL,8,'[]',NULL);
INSERT INTO "requests" VALUES(2,'b38s','inbox','d07d5fc221fd41b4b6e99b1f8ae019e5',1.79965080000534105304e+09,1.79965080000656199457e+09,NULL,'b38s','done',NULL,NULL,1,1.79965080006183600425e+09,0,'','',NULL,'','','null','remind me Thursday 16:30 to collect the parcel','','[]',NULL,9,'[]',NULL);
INSERT INTO "requests" VALUES(3,'m9bc','inbox','4c97632d6ae742528d3abf2c318036dd',1.79965080000534105304e+09,1.79965080000656199457e+09,NULL,'m9bc','done',NULL,NULL,1,1.79965080006183600425e+09,0,'','',NULL,'','','null','calendar: Bins every second Tuesday 07:30','','[]',NULL,10,'[]',NULL);
INSERT INTO "requests" VALUES(4,'c48u','inbox','e2cb91aee73042728e8f78bdfd81b74c',1.79965080000534105304e+09,1.79965080000656199457e+09,NULL,'c48u','done',NULL,NULL,1,1.79965080006183600425e+09,0,'','',NULL,'','','null','remember: no flights under 800 km','','[]',NULL,11,'[]',NULL);
INSERT INTO "requests" VALUES(5,'d7g3','inbox','8f069f0a88a848f7bd1f857953097566',1.79965080000534105304e+09,1.79965080000656199457e+09,NULL,'d7g3','done',NULL,NULL,1,1.79965080006183600425e+09,0,'','',NULL,'','','null','routine: every Friday 17:00: todo: water the plants','','[]',NULL,12,'[]',NULL);
INSERT INTO "requests" VALUES(6,'s96s','inbox','ef9713fa0ff8442e8b7392672cd7e4c3',1.79965080000534105304e+09,1.79965080000656199457e+09,NULL,'s96s','done',NULL,NULL,1,1.79965080255990910523e+09,0,'','','Assistant/Reports/2027-01-11 E-readers (s96s).md','scripted','','null','Compare three e-readers','# E-readers

Take the second.

- It is light.
- It is cheap.
- It reads EPUB.','[]',NULL,17,'[]',NULL);
INSERT INTO "requests" VALUES(7,'s4wm','inbox','b9f6a2cabd0d4148a8ad5feb9568e4b4',1.79965080000534105304e+09,1.79965080000656199457e+09,NULL,'s4wm','waiting','answer',NULL,1,1.79965080255990910523e+09,0,'Question: Tuesday or Friday? Answer with “s4wm: …”.','',NULL,'scripted','','null','Which day suits Anna?','','[]',NULL,18,'[]',NULL);
INSERT INTO "requests" VALUES(8,'r92b','mail','every-effect',1799650800,1799650800,NULL,'r92b','cancelled',NULL,NULL,1,1799650800,1,'','',NULL,'','','{"to": "me@example.org"}','One effect of every kind','','[{"name":"Grüße","media_type":"Grüße","text":"Grüße","file":"Grüße","own":true}]',NULL,19,'[]',NULL);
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
INSERT INTO "routines" VALUES('Assistant/Routines/Weekly review.md','active','every Sunday 18:00 (Europe/Berlin)',1800205200,'Europe/Berlin','FREQ=WEEKLY;BYDAY=SU','Write my weekly review from the facts given, under the title "Weekly review": how each goal moved, which stale to-dos to do or drop, what failed, and what it cost. Suggest at most three things for next week. Change nothing.',1,1.79965080001147890087e+09,NULL);
INSERT INTO "routines" VALUES('Assistant/Routines/Todo water the plants.md','active','every Friday 17:00 (Europe/Berlin)',1800028800,'Europe/Berlin','FREQ=WEEKLY;BYDAY=FR','todo: water the plants',0,1.79965080006183600425e+09,NULL);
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
    );
INSERT INTO "spend" VALUES(1,'s96s',1,1.79965080018864297863e+09,'scripted',0.0006,100,20,1,'settled');
INSERT INTO "spend" VALUES(2,'s4wm',1,1.79965080018810200685e+09,'scripted',0.0006,100,20,1,'settled');
CREATE TABLE task_lines (
        line TEXT PRIMARY KEY,
        ref TEXT NOT NULL,
        ours FLAG NOT NULL,
        shared FLAG NOT NULL,
        since MOMENT NOT NULL
    ) WITHOUT ROWID;
INSERT INTO "task_lines" VALUES('- [ ] renew passport ⏫ 📅 2027-03-31 ^va-w7k7-1','va-w7k7-1',1,0,1.79965080006183600425e+09);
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
INSERT INTO "writes" VALUES(1,'w7k7','w7k7-1','To-do.md',1.79965080006183600425e+09,'written','87f60347e4bdb5bca2d3','[{"at": 4, "removed": [], "added": ["- [ ] renew passport \u23eb \ud83d\udcc5 2027-03-31 ^va-w7k7-1\n"], "above": ["## High", "", "> Tick, reword, move or delete anything. The assistant adds at the end of a section and never re-sorts unasked. The ranked view is [[Assistant/Today|Today]]."], "below": ["", "## Medium", ""], "copies": {}, "before": "904697f5d15253df", "after": "87f60347e4bdb5bc"}]',0,X'7801358EB10E82500C4577BEE21A56D13F207173D08D8D30BCD02A8DF26A5E0B84C48FF7897169EF6D724E5AA3DDB9BCBA0ACD2086A79823EF55A764458D46FAC71E89174DB4C7A8334313889FEC8C10571F24DE0F99CDCD2CC3213A029121383C5F3912F48600E3DE4563860891674ED95A9926374C31D883E9A74921E68C5978F93ED2B6A7BFF7D82885F5BDCDAE3B144559E22CF7610B572699C62D5E74293E61D24874');
INSERT INTO "writes" VALUES(2,'b38s','b38s-1','Assistant/Calendars/personal/collect the parcel (b38s).md',1.79965080006183600425e+09,'written','7526105700f159e53a47','[]',1,NULL);
INSERT INTO "writes" VALUES(3,'m9bc','m9bc-1','Assistant/Calendars/personal/Bins (m9bc).md',1.79965080006183600425e+09,'written','b3ac3e61ed20273c4472','[]',1,NULL);
INSERT INTO "writes" VALUES(4,'c48u','c48u-1','Assistant/Memory.md',1.79965080006183600425e+09,'written','af13310012729f43e8d6','[{"at": 3, "removed": [], "added": ["- no flights under 800 km (2027-01-11, inbox c48u)\n"], "above": ["", "> What the assistant knows about you, one fact per line. Edit or delete any of it, or write `remember: \u2026` in the inbox.", "> [!tip]- What this is"], "below": [], "copies": {}, "before": "20d798265b7d098a", "after": "af13310012729f43"}]',0,X'7801358D310EC2400C04FB7BC5D2431E40918E375020A4DC1147B148ECC87614D2F11A1EC64BB8866AB5A31D6D8BDB2178B99F701D73204676B0A7F65F09D99D3DB2049EA29B23175D03BBAE47A81086FC082C649858A8C1A5E7801A7A9A28AA2C3B7400471D1B36E3CA3AA399E64276C6F7FDE9C0526FA946D15793D20F673C32BB');
INSERT INTO "writes" VALUES(5,'d7g3','d7g3-1','Assistant/Routines/Todo water the plants.md',1.79965080006183600425e+09,'written','913ae79963c35543c24b','[]',1,NULL);
INSERT INTO "writes" VALUES(6,'s96s','s96s-1','Assistant/Reports/2027-01-11 E-readers (s96s).md',1.79965080255990910523e+09,'written','b82dd258e10fbf2d500b','[]',1,NULL);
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
COMMIT;
PRAGMA user_version = 2;
