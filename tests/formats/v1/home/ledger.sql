BEGIN TRANSACTION;
CREATE TABLE attempts (
        seq INTEGER PRIMARY KEY,
        request TEXT NOT NULL,
        round INTEGER NOT NULL,
        started MOMENT NOT NULL,
        ending TEXT
    );
INSERT INTO "attempts" VALUES(1,'d9w4',1,1.79965080017806291576e+09,'finished');
INSERT INTO "attempts" VALUES(2,'x2n9',1,1.79965080017806291576e+09,'finished');
CREATE TABLE calendars (name TEXT PRIMARY KEY, revision INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO "calendars" VALUES('personal',2);
CREATE TABLE effects (
        request TEXT NOT NULL,
        number INTEGER NOT NULL,
        round INTEGER NOT NULL,
        state TEXT NOT NULL,
        effect TEXT NOT NULL,
        receipt TEXT,
        PRIMARY KEY (request, number)
    );
INSERT INTO "effects" VALUES('j33u',1,1,'applied','{"kind":"add_todo","title":"renew passport","priority":"high","due":"2027-03-31","repeat":null,"goal":null,"details":[]}','{"text":"To-do added: renew passport (high, due Wed 31 Mar)","details":[],"note":"To-do.md","events":[]}');
INSERT INTO "effects" VALUES('z788',1,1,'applied','{"kind":"add_event","title":"collect the parcel","start":"2027-01-14T16:30:00","end":null,"zone":null,"repeat":null,"location":"","details":"","remind":true,"calendar":"personal"}','{"text":"Reminder: Thu 14 Jan 16:30, collect the parcel","details":[],"note":"Assistant/Calendars/personal/collect the parcel (z788).md","events":[]}');
INSERT INTO "effects" VALUES('e44f',1,1,'applied','{"kind":"add_event","title":"Bins","start":"2027-01-12T07:30:00","end":null,"zone":null,"repeat":"FREQ=WEEKLY;INTERVAL=2;BYDAY=TU","location":"","details":"","remind":false,"calendar":"personal"}','{"text":"Event: Bins, every 2 weeks on Tuesday. Next: Tue 12 Jan 07:30, Tue 26 Jan 07:30, Tue 9 Feb 07:30","details":[],"note":"Assistant/Calendars/personal/Bins (e44f).md","events":["e44f-1@vault-assistant"]}');
INSERT INTO "effects" VALUES('g5v8',1,1,'applied','{"kind":"remember","text":"no flights under 800 km"}','{"text":"Remembered: no flights under 800 km","details":[],"note":"Assistant/Memory.md","events":[]}');
INSERT INTO "effects" VALUES('h9mp',1,1,'applied','{"kind":"put_routine","name":"Todo water the plants","schedule":"every Friday 17:00","request":"todo: water the plants","zone":null,"paused":false,"replace":false}','{"text":"Routine: Todo water the plants, next Fri 15 Jan 17:00, Fri 22 Jan 17:00, Fri 29 Jan 17:00","details":[],"note":"Assistant/Routines/Todo water the plants.md","events":[]}');
INSERT INTO "effects" VALUES('d9w4',1,1,'applied','{"kind":"write_report","title":"E-readers","body":"Take the second.\n\n- It is light.\n- It is cheap.\n- It reads EPUB."}','{"text":"Report: E-readers","details":[],"note":"Assistant/Reports/2027-01-11 E-readers (d9w4).md","events":[]}');
INSERT INTO "effects" VALUES('x2n9',1,1,'applied','{"kind":"ask_owner","question":"Tuesday or Friday?","default":""}','{"text":"Question: Tuesday or Friday?","details":[],"note":null,"events":[]}');
INSERT INTO "effects" VALUES('e792',1,1,'dropped','{"kind":"flag_urgent","text":"Grüße","deadline":"2027-01-11T07:00:00Z"}','{"text":"Grüße","details":["Grüße"],"note":"Grüße","events":["Grüße"]}');
INSERT INTO "effects" VALUES('e792',2,1,'dropped','{"kind":"ask_owner","question":"Grüße","default":"Grüße"}',NULL);
INSERT INTO "effects" VALUES('e792',3,1,'dropped','{"kind":"control","action":"cancel","target":"Grüße"}',NULL);
INSERT INTO "effects" VALUES('e792',4,1,'dropped','{"kind":"show_status"}',NULL);
INSERT INTO "effects" VALUES('e792',5,1,'dropped','{"kind":"import_inbox"}',NULL);
INSERT INTO "effects" VALUES('e792',6,1,'dropped','{"kind":"add_goals","goals":["Grüße"]}',NULL);
INSERT INTO "effects" VALUES('e792',7,1,'dropped','{"kind":"write_report","title":"Grüße","body":"Grüße"}',NULL);
INSERT INTO "effects" VALUES('e792',8,1,'dropped','{"kind":"draft","to":"Grüße","subject":"Grüße","body":"Grüße"}',NULL);
INSERT INTO "effects" VALUES('e792',9,1,'dropped','{"kind":"add_todo","title":"Grüße","priority":"high","due":"2027-01-11","repeat":"Grüße","goal":"Grüße","details":["Grüße"]}',NULL);
INSERT INTO "effects" VALUES('e792',10,1,'dropped','{"kind":"change_todo","ref":"Grüße","status":"done","due":"2027-01-11","undate":true,"priority":"high"}',NULL);
INSERT INTO "effects" VALUES('e792',11,1,'dropped','{"kind":"tidy_todos","action":"sort"}',NULL);
INSERT INTO "effects" VALUES('e792',12,1,'dropped','{"kind":"survey_consoles"}',NULL);
INSERT INTO "effects" VALUES('e792',13,1,'dropped','{"kind":"offer_key","pane":"Grüße","key":"y"}',NULL);
INSERT INTO "effects" VALUES('e792',14,1,'dropped','{"kind":"press_key","target":{"id":"Grüße","name":"Grüße","tty":"Grüße","pid":2,"expected":"Grüße","ending":"Grüße"},"key":"y"}',NULL);
INSERT INTO "effects" VALUES('e792',15,1,'dropped','{"kind":"put_watch","title":"Grüße","ref":"Grüße","condition":"Grüße","minutes":2,"ping":true,"until":"2027-01-11","keep":true}',NULL);
INSERT INTO "effects" VALUES('e792',16,1,'dropped','{"kind":"watch_met","finding":"Grüße"}',NULL);
INSERT INTO "effects" VALUES('e792',17,1,'dropped','{"kind":"show_history"}',NULL);
INSERT INTO "effects" VALUES('e792',18,1,'dropped','{"kind":"revert_change","change":"Grüße"}',NULL);
INSERT INTO "effects" VALUES('e792',19,1,'dropped','{"kind":"pull_changes","commit":"Grüße","changes":[{"path":"Grüße","before":"Grüße","after":"Grüße"}]}',NULL);
INSERT INTO "effects" VALUES('e792',20,1,'dropped','{"kind":"make_newspaper","without":["Grüße"],"reports":true,"images":true,"by_mail":true}',NULL);
INSERT INTO "effects" VALUES('e792',21,1,'dropped','{"kind":"deliver_edition","day":"2027-01-11","number":2,"contents":{"Grüße":2},"posts":{"Grüße":["Grüße"]},"by_mail":true}',NULL);
INSERT INTO "effects" VALUES('e792',22,1,'dropped','{"kind":"mark_read_on_feedbin"}',NULL);
INSERT INTO "effects" VALUES('e792',23,1,'dropped','{"kind":"review","since":"2027-01-11T07:00:00Z","remark":"Grüße"}',NULL);
INSERT INTO "effects" VALUES('e792',24,1,'dropped','{"kind":"revise","changes":[{"summary":"Grüße","reason":"Grüße","edit":{"note":"Grüße","old":"Grüße","new":"Grüße"}}],"read":{"Grüße":"Grüße"}}',NULL);
INSERT INTO "effects" VALUES('e792',25,1,'dropped','{"kind":"reject_change","note":"Grüße","summary":"Grüße","gate":"scope","reason":"Grüße","wording":"Grüße","is_final":true}',NULL);
INSERT INTO "effects" VALUES('e792',26,1,'dropped','{"kind":"show_rejections"}',NULL);
INSERT INTO "effects" VALUES('e792',27,1,'dropped','{"kind":"add_event","title":"Grüße","start":"2027-01-11T07:00:00","end":"2027-01-11T07:00:00","zone":"Grüße","repeat":"Grüße","location":"Grüße","details":"Grüße","remind":true,"calendar":"Grüße"}',NULL);
INSERT INTO "effects" VALUES('e792',28,1,'dropped','{"kind":"import_events","calendar":"Grüße"}',NULL);
INSERT INTO "effects" VALUES('e792',29,1,'dropped','{"kind":"put_routine","name":"Grüße","schedule":"Grüße","request":"Grüße","zone":"Grüße","paused":true,"replace":true}',NULL);
INSERT INTO "effects" VALUES('e792',30,1,'dropped','{"kind":"stay_silent"}',NULL);
INSERT INTO "effects" VALUES('e792',31,1,'dropped','{"kind":"set_away","until":"2027-01-11"}',NULL);
INSERT INTO "effects" VALUES('e792',32,1,'dropped','{"kind":"change_event","ref":"Grüße","occurrence":"2027-01-11T07:00:00","cancel":true,"start":"2027-01-11T07:00:00","end":"2027-01-11T07:00:00","repeat":"Grüße","title":"Grüße","location":"Grüße"}',NULL);
INSERT INTO "effects" VALUES('e792',33,1,'dropped','{"kind":"snooze","until":"2027-01-11T07:00:00Z","request":"Grüße"}',NULL);
INSERT INTO "effects" VALUES('e792',34,1,'dropped','{"kind":"find","query":"Grüße"}',NULL);
INSERT INTO "effects" VALUES('e792',35,1,'dropped','{"kind":"remember","text":"Grüße"}',NULL);
INSERT INTO "effects" VALUES('e792',36,1,'dropped','{"kind":"change_memory","old":"Grüße","new":"Grüße"}',NULL);
INSERT INTO "effects" VALUES('e792',37,1,'dropped','{"kind":"add_instruction","text":"Grüße"}',NULL);
INSERT INTO "effects" VALUES('e792',38,1,'dropped','{"kind":"save_skill","name":"Grüße","description":"Grüße","body":"Grüße","replace":true}',NULL);
INSERT INTO "effects" VALUES('e792',39,1,'dropped','{"kind":"transcribe","recordings":[{"name":"Grüße","media_type":"Grüße","text":"Grüße","file":"Grüße","own":true}]}',NULL);
INSERT INTO "effects" VALUES('e792',40,1,'dropped','{"kind":"create_note","path":"Grüße","body":"Grüße"}',NULL);
INSERT INTO "effects" VALUES('e792',41,1,'dropped','{"kind":"edit_note","path":"Grüße","old":"Grüße","new":"Grüße"}',NULL);
INSERT INTO "effects" VALUES('e792',42,1,'dropped','{"kind":"call_outside","server":"Grüße","tool":"Grüße","arguments":{"Grüße":"anything"}}',NULL);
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
    );
INSERT INTO "events" VALUES('Assistant/Calendars/personal/collect the parcel (z788).md','personal','z788-1@vault-assistant','140 1798272938617570591 1798272938617570591 Europe/Berlin None',0,739995,739995,1799650799.00696,1799940600,'{"uid": "z788-1@vault-assistant", "title": "collect the parcel", "start": {"wall": "2027-01-14T16:30:00", "zone": "Europe/Berlin", "fold": 0}, "end": null, "repeat": null, "skip": [], "also": [], "location": "", "description": "", "alarm": true, "sequence": 0, "modified": {"wall": "2027-01-11T07:00:00", "zone": "UTC", "fold": 0}}');
INSERT INTO "events" VALUES('Assistant/Calendars/personal/Bins (e44f).md','personal','e44f-1@vault-assistant','153 1798272938629441263 1798272938629441263 Europe/Berlin None',0,NULL,NULL,1799650799.00696,NULL,'{"uid": "e44f-1@vault-assistant", "title": "Bins", "start": {"wall": "2027-01-12T07:30:00", "zone": "Europe/Berlin", "fold": 0}, "end": null, "repeat": "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU", "skip": [], "also": [], "location": "", "description": "", "alarm": false, "sequence": 0, "modified": {"wall": "2027-01-11T07:00:00", "zone": "UTC", "fold": 0}}');
CREATE TABLE faults (
        key TEXT PRIMARY KEY,
        since MOMENT NOT NULL,
        urgent_at MOMENT,
        text TEXT NOT NULL
    ) WITHOUT ROWID;
CREATE TABLE jottings (
        seq INTEGER PRIMARY KEY,
        path TEXT NOT NULL,
        digest TEXT NOT NULL,
        request TEXT,
        place TEXT NOT NULL,
        text TEXT NOT NULL
    );
INSERT INTO "jottings" VALUES(1,'Inbox.md','844c7d139c45de892a1d','j33u','present','todo: renew passport by 31 March !high');
INSERT INTO "jottings" VALUES(2,'Inbox.md','0b0746d47a62ad94f74a','z788','present','remind me Thursday 16:30 to collect the parcel');
INSERT INTO "jottings" VALUES(3,'Inbox.md','4df4dd531f779ff4c8ef','e44f','present','calendar: Bins every second Tuesday 07:30');
INSERT INTO "jottings" VALUES(4,'Inbox.md','11f13dbe3c5b2438a318','g5v8','present','remember: no flights under 800 km');
INSERT INTO "jottings" VALUES(5,'Inbox.md','8b060fd33dbb26a46994','h9mp','present','routine: every Friday 17:00: todo: water the plants');
INSERT INTO "jottings" VALUES(6,'Inbox.md','8e22d1880d9c145cb11e','d9w4','present','Compare three e-readers');
INSERT INTO "jottings" VALUES(7,'Inbox.md','a9c6fe4b7cf078b1cc6d','x2n9','present','Which day suits Anna?');
CREATE TABLE marks (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID
    ;
INSERT INTO "marks" VALUES('digest','{"day": 739992, "since": 1799564400.200603, "until": 1799564400.200603}');
INSERT INTO "marks" VALUES('duties','["Vault", "Event notes", "To-do list", "Inbox", "Routines", "Watches", "Rules", "Delivery", "History", "Workers", "Reminders", "Pings", "Digest", "Calendar feeds", "Inbox sweep", "Conflict copies", "Skills and instructions", "Search index", "Tidying the home", "Today note", "Status note"]');
INSERT INTO "marks" VALUES('feed:personal','["2 2027-01 False", "7943 1798272939073654656 1798272939074695469", "7943 1798272939082013862 1798272939082695469"]');
INSERT INTO "marks" VALUES('history:recorded','[5, "d5974192c961c3b73569"]');
INSERT INTO "marks" VALUES('inbox:places','["Inbox", "Inbox.md", "To-do.md"]');
INSERT INTO "marks" VALUES('inbox:quiet','["1e449401d4bc4a60d15a", 1799650800.679779]');
INSERT INTO "marks" VALUES('inbox:text','"> [!info]- Status\n> ![[Assistant/Status]]\n\n> [!tip]- What to write\n> One request per line. It is taken once you stop typing.\n>\n> `todo: renew passport by 31 March !high`\n> `remind me Thursday 16:30 to collect the parcel`\n> `event: Dentist on Friday at 9`\n> Or anything else, in your own words.\n\ntodo: renew passport by 31 March !high\nremind me Thursday 16:30 to collect the parcel\ncalendar: Bins every second Tuesday 07:30\nremember: no flights under 800 km\nroutine: every Friday 17:00: todo: water the plants\nCompare three e-readers\nWhich day suits Anna?\n"');
INSERT INTO "marks" VALUES('initialised','true');
INSERT INTO "marks" VALUES('status','["3e0e3ac21c9af21820e9", 1799650803.226171]');
INSERT INTO "marks" VALUES('todo:older-copies','[]');
INSERT INTO "marks" VALUES('todo:ours','"b07502440f4a20c359a6"');
INSERT INTO "marks" VALUES('todo:seen','"b07502440f4a20c359a6"');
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
INSERT INTO "messages" VALUES(1,'Grüße','Grüße','sent',1799650800,'','{"key":"Grüße","channel":"Grüße","reply_to":{"Grüße":"anything"},"request":"Grüße","subject":"Grüße","text":"Grüße","problem":"Grüße","failed":true,"question":{"kind":"ask_owner","question":"Grüße","default":"Grüße"},"receipts":[{"text":"Grüße","details":["Grüße"],"note":"Grüße","events":["Grüße"]}],"drafts":[{"kind":"draft","to":"Grüße","subject":"Grüße","body":"Grüße"}],"enclosures":[{"name":"Grüße","media_type":"Grüße","file":"file"}],"proposal":["Grüße"],"note":"Grüße","cost":1.5,"ping":true}');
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
INSERT INTO "origins" VALUES('Assistant/Calendars/personal/Bins (e44f).md','e44f');
INSERT INTO "origins" VALUES('Assistant/Calendars/personal/collect the parcel (z788).md','z788');
INSERT INTO "origins" VALUES('Assistant/Reports/2027-01-11 E-readers (d9w4).md','d9w4');
INSERT INTO "origins" VALUES('^va-j33u-1','j33u');
INSERT INTO "origins" VALUES('task:renew passport','j33u');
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
        heard TEXT NOT NULL DEFAULT '[]',
        UNIQUE (channel, key)
    );
INSERT INTO "requests" VALUES(1,'j33u','inbox','2061f2d2e00848e9844af24665a95577',1.7996508000061180591e+09,1.79965080000695610042e+09,NULL,'j33u','done',NULL,NULL,1,1.79965080007141399378e+09,0,'','',NULL,'','','null','todo: renew passport by 31 March !high','','[]',NULL,8,'[]');
INSERT INTO "requests" VALUES(2,'z788','inbox','ffe9c998119d426c8f09979e2e9f4f27',1.7996508000061180591e+09,1.79965080000695610042e+09,NULL,'z788','done',NULL,NULL,1,1.79965080007141399378e+09,0,'','',NULL,'','','null','remind me Thursday 16:30 to collect the parcel','','[]',NULL,9,'[]');
INSERT INTO "requests" VALUES(3,'e44f','inbox','5349067314a24827a5c034e75d323c6b',1.7996508000061180591e+09,1.79965080000695610042e+09,NULL,'e44f','done',NULL,NULL,1,1.79965080007141399378e+09,0,'','',NULL,'','','null','calendar: Bins every second Tuesday 07:30','','[]',NULL,10,'[]');
INSERT INTO "requests" VALUES(4,'g5v8','inbox','0c248c1572e249e1a70d9f9fa1a6052a',1.7996508000061180591e+09,1.79965080000695610042e+09,NULL,'g5v8','done',NULL,NULL,1,1.79965080007141399378e+09,0,'','',NULL,'','','null','remember: no flights under 800 km','','[]',NULL,11,'[]');
INSERT INTO "requests" VALUES(5,'h9mp','inbox','f9ce70c5057c4e44a77a007647cf9ce1',1.7996508000061180591e+09,1.79965080000695610042e+09,NULL,'h9mp','done',NULL,NULL,1,1.79965080007141399378e+09,0,'','',NULL,'','','null','routine: every Friday 17:00: todo: water the plants','','[]',NULL,12,'[]');
INSERT INTO "requests" VALUES(6,'d9w4','inbox','9c9dbf86c89d4d999a848e29a9258339',1.7996508000061180591e+09,1.79965080000695610042e+09,NULL,'d9w4','done',NULL,NULL,1,1.79965080318460798262e+09,0,'','','Assistant/Reports/2027-01-11 E-readers (d9w4).md','scripted','','null','Compare three e-readers','# E-readers

Take the second.

- It is light.
- It is cheap.
- It reads EPUB.','[]',NULL,16,'[]');
INSERT INTO "requests" VALUES(7,'x2n9','inbox','b4bcc989e4b74bba9de4f36e443f2d1e',1.7996508000061180591e+09,1.79965080000695610042e+09,NULL,'x2n9','waiting','answer',NULL,1,1.79965080321857810027e+09,0,'Question: Tuesday or Friday? Answer with “x2n9: …”.','',NULL,'scripted','','null','Which day suits Anna?','','[]',NULL,18,'[]');
INSERT INTO "requests" VALUES(8,'e792','mail','every-effect',1799650800,1799650800,NULL,'e792','cancelled',NULL,NULL,1,1799650800,1,'','',NULL,'','','{"to": "me@example.org"}','One effect of every kind','','[{"name":"Grüße","media_type":"Grüße","text":"Grüße","file":"Grüße","own":true}]',NULL,19,'[]');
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
INSERT INTO "routines" VALUES('Assistant/Routines/Weekly review.md','active','every Sunday 18:00 (Europe/Berlin)',1800205200,'Europe/Berlin','FREQ=WEEKLY;BYDAY=SU','Write my weekly review from the facts given, under the title "Weekly review": how each goal moved, which stale to-dos to do or drop, what failed, and what it cost. Suggest at most three things for next week. Change nothing.',1,1.79965080001259088516e+09,NULL);
INSERT INTO "routines" VALUES('Assistant/Routines/Todo water the plants.md','active','every Friday 17:00 (Europe/Berlin)',1800028800,'Europe/Berlin','FREQ=WEEKLY;BYDAY=FR','todo: water the plants',0,1.79965080007141399378e+09,NULL);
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
INSERT INTO "spend" VALUES(1,'d9w4',1,1.79965080025657200813e+09,'scripted',0.0006,100,20,1,'settled');
INSERT INTO "spend" VALUES(2,'x2n9',1,1.79965080024325895305e+09,'scripted',0.0006,100,20,1,'settled');
CREATE TABLE task_lines (
        line TEXT PRIMARY KEY,
        ref TEXT NOT NULL,
        ours FLAG NOT NULL,
        shared FLAG NOT NULL,
        since MOMENT NOT NULL
    ) WITHOUT ROWID;
INSERT INTO "task_lines" VALUES('- [ ] renew passport ⏫ 📅 2027-03-31 ^va-j33u-1','va-j33u-1',1,0,1.79965080007141399378e+09);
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
INSERT INTO "writes" VALUES(1,'j33u','j33u-1','To-do.md',1.79965080007141399378e+09,'written','b07502440f4a20c359a6','[{"at": 4, "removed": [], "added": ["- [ ] renew passport \u23eb \ud83d\udcc5 2027-03-31 ^va-j33u-1\n"], "above": ["## High", "", "> Tick, reword, move or delete anything. The assistant adds at the end of a section and never re-sorts unasked. The ranked view is [[Assistant/Today|Today]]."], "below": ["", "## Medium", ""], "copies": {}, "before": "904697f5d15253df", "after": "b07502440f4a20c3"}]',0,X'789C358EB10E82500C4577BEE21A56D13F207173D08D8D30BCD02A8DF26A5E0B84C48FF7897169EF6D724E5AA3DDB9BCBA0ACD2086A79823EF55A764458D46FAC71E89174DB4C7A8334313889FEC8C10571F24DE0F99CDCD2CC3213A029121383C5F3912F48600E3DE4563860891674ED95A9926374C31D883E9A74921E68C5978F93ED2B6A7BFF7D82885F5BDCDAE3B144559E22CF7610B572699C62D5E74293E61D24874');
INSERT INTO "writes" VALUES(2,'z788','z788-1','Assistant/Calendars/personal/collect the parcel (z788).md',1.79965080007141399378e+09,'written','b993dee8d4dec4c671c5','[]',1,NULL);
INSERT INTO "writes" VALUES(3,'e44f','e44f-1','Assistant/Calendars/personal/Bins (e44f).md',1.79965080007141399378e+09,'written','b54b09a55a16f472b6f0','[]',1,NULL);
INSERT INTO "writes" VALUES(4,'g5v8','g5v8-1','Assistant/Memory.md',1.79965080007141399378e+09,'written','ba2c9b5ecbed120ac04a','[{"at": 3, "removed": [], "added": ["- no flights under 800 km (2027-01-11, inbox g5v8)\n"], "above": ["", "> What the assistant knows about you, one fact per line. Edit or delete any of it, or write `remember: \u2026` in the inbox.", "> [!tip]- What this is"], "below": [], "copies": {}, "before": "20d798265b7d098a", "after": "ba2c9b5ecbed120a"}]',0,X'789C358D310E82401045FB3DC5B7470E6041E7192C8C09BB32848930437686009DA7E1609C4434B17C2F797915EE27E7F171C6AD8B0EEFD8C016AA3F12A2199B4771BC4467434C3A39569D0AA810DAF8748C94D1B350896BC30ECD68A8273F6259A12DD88BAF9C331FAECE34D090285FB0BFB71A2CBF0F4BD2A50CE103673C32BB');
INSERT INTO "writes" VALUES(5,'h9mp','h9mp-1','Assistant/Routines/Todo water the plants.md',1.79965080007141399378e+09,'written','913ae79963c35543c24b','[]',1,NULL);
INSERT INTO "writes" VALUES(6,'d9w4','d9w4-1','Assistant/Reports/2027-01-11 E-readers (d9w4).md',1.79965080318460798262e+09,'written','68ed41d66d67e3e5eb72','[]',1,NULL);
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
CREATE INDEX ticks_by_time ON ticks (at);
CREATE INDEX events_by_uid ON events (uid);
CREATE INDEX events_by_reminder ON events (remind_at) WHERE remind_at IS NOT NULL;
CREATE INDEX notices_by_state ON notices (state, at);
CREATE INDEX notices_by_time ON notices (at);
COMMIT;
PRAGMA user_version = 1;
