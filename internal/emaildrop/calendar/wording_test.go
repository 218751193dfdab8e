package calendar_test

import "testing"

// These are follow-ups as businesses, clubs and friends write them.
func TestEverydayWordings(t *testing.T) {
	const booked = "Booking confirmed // Service: Haircut\nWhen: March 16 at 3:30 PM\nWhere: Oak Salon"
	wantCalendars(t, booked, map[string]string{
		"News // The following appointment has been cancelled.\n\nService: Haircut\nWhen: March 16 at 3:30 PM":    "",
		"Booking cancelled // Service: Haircut\nWhen: March 16 at 3:30 PM":                                        "",
		"Cancellation confirmation // Your haircut on March 16 has been cancelled as requested.":                  "",
		"News // We are very sorry to tell you that, due to illness, your haircut on March 16 will not go ahead.": "",
		"Your booking has been updated // Service: Haircut\nWhen: March 18 at 2 PM\nWhere: Oak Salon":             "03-18 14:00",
		"News // We've rescheduled your haircut to Thursday, March 18 at 2 PM.":                                   "03-18 14:00",
		"News // Your haircut was March 16 at 3:30 PM and is now March 18 at 2 PM.":                               "03-18 14:00",
		"News // Your haircut, originally scheduled for March 16, will now take place on March 18 at 2 PM.":       "03-18 14:00",
		"News // We can no longer do March 16, so we have moved you to March 18 at 2 PM.":                         "03-16 15:30?, 03-18 14:00?",
		"News // Your appointment on March 16 is cancelled. Your new appointment is on March 18 at 2 PM.":         "03-18 14:00",
		"Reminder // Your appointment is on March 16 at 3:30 PM. Appointments cancelled late are charged.":        "03-16 15:30",
		"Booking confirmed // Service: Haircut\nWhen: April 20 at 3:30 PM\nWhere: Oak Salon":                      "03-16 15:30, 04-20 15:30",
		"Our hours have changed // We have moved to Elm Street.":                                                  "03-16 15:30",
	})
	wantCalendars(t, "Boiler service // I have you down for the boiler service on March 8 at 9 AM.", map[string]string{
		"Re: Boiler service // The van is off the road Monday. I'll come on March 11 instead, 1.30pm.": "03-11 13:30",
		"Re: Boiler service // A meeting came up, so I'm pushing next Monday's service to 3:30 PM.":    "03-08 15:30",
		"Oops // The boiler service is on March 15, not the 8th.":                                      "03-15 09:00",
		"Re: Boiler service // Something came up, so I'm pushing the service to 3:30 PM.":              "03-08 15:30",
		"Re: Boiler service // The boiler service is on March 10 at 9 AM.":                             "03-08 09:00?, 03-10 09:00?",
		"Re: Boiler service // The next boiler service is on September 10 at 9 AM.":                    "03-08 09:00, 09-10 09:00",
		"Re: Boiler service // Can we do March 10 at 9 AM instead?":                                    "03-08 09:00, 03-10 09:00?",
	})
	wantCalendars(t, "Schedule // The final art is due March 22.", map[string]string{
		"Extra week // The final art deadline is extended from March 22 to March 29.":                                "03-29",
		"Extra week // The printer moved our slot, so the final art deadline is extended from March 22 to March 29.": "03-29",
		"Extra week // The deadline for the final art has been extended to March 29.":                                "03-29",
	})
	wantCalendars(t, "Term // Rehearsals are every Tuesday at 7:30 PM from March 2 until March 30.", map[string]string{
		"Next week // Martin is away, so there will be no rehearsal on March 9 after all.":                         "03-02 19:30 -03-09",
		"Re: Term // Sorry, rehearsal is cancelled.":                                                               "03-02 19:30 -03-02, 03-02 19:30?",
		"Re: Term // Is the rehearsal on March 9 cancelled? ++ Re: Term // The rehearsal on March 9 is cancelled.": "03-02 19:30 -03-09",
		"Re: Term // Rehearsals are cancelled until further notice.":                                               "",
		"Re: Term // From now on, rehearsals will now start at 7 PM.":                                              "03-02 19:00",
		"Rehearsal cancelled // Tomorrow's rehearsal is cancelled.":                                                "03-02 19:30 -03-02",
		"News // Rehearsals on March 9 and March 16 are cancelled.":                                                "03-02 19:30 -03-09 -03-16",
		"News // The March 9 rehearsal has moved to Thursday, March 11.":                                           "03-02 19:30 -03-09, 03-11 19:30",
	})
	wantCalendars(t, game, map[string]string{
		reply + "The game is cancelled. ++ " + reply + "Good news, the game is back on!": gameTime,
		reply + "Is the game cancelled? ++ " + reply + "The game is still on.":           gameTime,
		reply + "The game is cancelled. ++ " + reply + "The picnic is still on.":         "",
	})
	wantCalendars(t, "Dates // - March 19, 2 PM: Annual General Meeting", map[string]string{
		"News // The AGM is on March 19 at 2 PM.":  "03-19 14:00",
		"News // The quiz is on March 19 at 2 PM.": "03-19 14:00, 03-19 14:00?",
	})
	wantCalendars(t, "ご予約確認 // 以下の内容でご予約を承りました。\n日時：3月16日(火) 15:30\n内容：カット", map[string]string{
		"キャンセル完了 // 以下のご予約をキャンセルしました。\n日時：3月16日(火) 15:30\n内容：カット": "",
		"お知らせ // 3月16日のご予約を3月18日(木) 14:00に変更いたしました。":              "03-18 14:00",
		"お知らせ // ご予約の日時を3月16日15:30から3月18日14:00へ変更しました。":           "03-18 14:00",
		"【リマインド】ご予約のお知らせ // 3月16日(火) 15:30にお待ちしております。":            "03-16 15:30",
	})
	wantCalendars(t, "学校だより // ・3月10日（水）授業参観 13:30\n・3月13日（土）運動会 9:00", map[string]string{
		"運動会について // 運動会は雨天のため、3月14日（日）に順延します。":       "03-10 13:30, 03-14 09:00",
		"お知らせ // 学級閉鎖のため、授業参観は中止といたします。":             "03-13 09:00",
		"お知らせ // 3月10日の授業参観は、開始時刻が14:00に変更となりました。":   "03-10 14:00, 03-13 09:00",
		"お知らせ // 授業参観の日程を3月10日から3月17日に変更します。":        "03-13 09:00, 03-17 13:30",
		"お詫びと訂正 // 先日のお便りに誤りがありました。授業参観は3月11日（木）です。": "03-11 13:30, 03-13 09:00",
		"運動会について // 運動会は雨天の場合、中止します。":                "03-10 13:30, 03-13 09:00",
	})
}

func TestASubjectDoesNotOutdoItsInvitation(t *testing.T) {
	calendar := func(properties string) string {
		return "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nSUMMARY:Check-in\n" + properties + "\nEND:VEVENT\nEND:VCALENDAR"
	}
	wantCalendars(t, "Check-in // "+calendar("DTSTART:20270304T090000Z\nRRULE:FREQ=WEEKLY"), map[string]string{
		"Canceled: Check-in // " + calendar("RECURRENCE-ID:20270311T090000Z\nDTSTART:20270311T090000Z\nSTATUS:CANCELLED"): "03-04 09:00 -03-11",
	})
}

func TestWordingsOfACancellationOrAMove(t *testing.T) {
	wantCalendars(t, "Piano recital // The piano recital is on Saturday, March 20 at 2 PM in Oak Hall.", map[string]string{
		"News // Unfortunately we've had to call off the piano recital.":                             "",
		"News // Due to low numbers we have decided to cancel the recital on March 20.":              "",
		"News // We have made the difficult decision to cancel the piano recital.":                   "",
		"News // I'm sick so I'm going to have to cancel the recital on March 20, sorry!":            "",
		"News // The recital on March 20 has been postponed. A new date will follow.":                "",
		"News // The recital will no longer take place.":                                             "",
		"News // Hi Kim, just a quick note that the recital on the 20th is off.":                     "",
		"News // The recital on March 20 is cancelled and will be rescheduled for March 27 at 2 PM.": "03-27 14:00",
		"News // The recital on March 20 has been postponed. The new date is March 27.":              "03-27 14:00",
		"News // The recital will now begin at 3 PM.":                                                "03-20 15:00",
		"News // The recital will start 30 minutes later than planned.":                              "03-20 14:30",
		"News // The recital on March 20 will start at 3 PM rather than 2 PM.":                       "03-20 15:00",
		"News // Please note the new start time for the recital on March 20: 3 PM.":                  "03-20 15:00",
		"Recital time change // The recital on March 20 starts at 3 PM.":                             "03-20 15:00",
		"News // We've had to move the recital up to March 13.":                                      "03-13 14:00",
		"News // The recital has been rearranged for March 27.":                                      "03-27 14:00",
		"News // The recital has been put off until March 27.":                                       "03-27 14:00",
		"Re: Piano recital // Change of plan: it's now on March 27.":                                 "03-27 14:00",
		"Re: Piano recital // Let's make it 3pm.":                                                    "03-20 15:00",
		"Re: Piano recital // Sorry, 3pm not 2pm!":                                                   "03-20 15:00",
		"Re: Piano recital // The rehearsal has been moved to March 18 at 5 PM.":                     "03-18 17:00?, 03-20 14:00",
		"Re: Piano recital // Doors now open at 1:30 PM.":                                            "03-20 14:00",
		"Re: Piano recital // It is now 5 PM and I have not heard back.":                             "03-20 14:00",
		"Re: Piano recital // I pushed the photos to Google Drive.":                                  "03-20 14:00",
		"Re: Piano recital // We have moved to Boston.":                                              "03-20 14:00",
		"Re: Piano recital // The recital has not been moved to March 27.":                           "03-20 14:00",
	})
	wantCalendars(t, "発表会のご案内 // ピアノ発表会は3月20日（土）14時から市民ホールで行います。", map[string]string{
		"お知らせ // 3月20日のピアノ発表会は、諸般の事情により開催を見送ることとなりました。":                            "",
		"お知らせ // 講師の体調不良のため、3月20日の発表会を中止とさせていただくことになりました。":                         "",
		"お知らせ // 3月20日の発表会ですが、中止になっちゃいました。":                                        "",
		"Re: 発表会のご案内 // ごめん、15時からに変更で！":                                            "03-20 15:00",
		"Re: 発表会のご案内 // 発表会は3月27日（土）に延期となりました。時間は同じです。":                            "03-27 14:00",
		"日程変更のお知らせ // 発表会の日程が下記の通り変更となりました。\n変更前：3月20日（土）14:00\n変更後：3月27日（土）13:00": "03-27 13:00",
		"日程変更のお知らせ // 発表会\n3月20日（土）14:00 → 3月27日（土）13:00":                          "03-27 13:00",
		"延期のお知らせ // 3月20日に予定しておりました発表会は延期いたします。\n新しい日程：3月27日（土）13:00":              "03-27 13:00",
		"お知らせ // 発表会は1時間遅らせて15時開始とします。":                                            "03-20 15:00",
	})
}

// A change that is noticed, but not understood, must leave no wrong entry firm.
func TestHintsOfChangeMakeEventsTentative(t *testing.T) {
	wantCalendars(t, "Piano // Ella's piano exam is on March 16 at 4 PM.", map[string]string{
		"Exam // The board has given Ella a different slot: March 23 at 10 AM.":       "03-16 16:00?, 03-23 10:00?",
		"Sorry // We've had to pull the piano exam.":                                  "03-16 16:00?",
		"Re: Piano // Can't do it any more, I'm afraid.":                              "03-16 16:00?",
		"Room change // On March 16, Ella plays for the piano panel in the Old Hall.": "03-16 16:00?",
		"Re: Piano // If you can't make it, let us know.":                             "03-16 16:00",
		"News // Sorry for the delay. Ella's piano recital is on March 23 at 10 AM.":  "03-16 16:00, 03-23 10:00",
		"News // We've had to pull the quiz.":                                         "03-16 16:00",
	})
	wantCalendars(t, "Term // Training is every Tuesday at 6 PM from March 2 until March 30.", map[string]string{
		"Pitch // Training on March 9 starts at 7 PM.":            "03-02 18:00 -03-09, 03-09 18:00?, 03-09 19:00?",
		"Pitch // There is an extra training on March 9 at 8 PM.": "03-02 18:00, 03-09 20:00?",
	})
	wantCalendars(t, "工事 // 3月8日（月）10時に工事に伺います。", map[string]string{
		"工事日程 // 部品の入荷が遅れており、工事は3月15日（月）10時となります。": "03-08 10:00?, 03-15 10:00?",
		"工事日程 // 3月8日の工事は、3月15日の同じ時間に振り替えます。":      "03-15 10:00",
	})
}
