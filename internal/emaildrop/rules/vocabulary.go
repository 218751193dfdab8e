package rules

// vocabulary lists the phrases of each cue. "_" is a space, and a final "+" adds the plural. Only the
// longest phrase at a position matches. The phrases under cue 0 exist just to stop a shorter one from
// matching, as "call us" stops "call".
var vocabulary = map[cue]string{
	0: `call_us call_me please_call give_us_a_call call_for call_to in_the_event feel_free if_you_have_any social_media
		as_of_now if_you_can if_possible due_to first_class show_you to_show of_course be_sure memorial_day memorial_hall memorial_park memorial_hospital open_source party_to practice_nurse practice_manager the_practice_on
		会場 会館 集会所 会議室 会長 会員 会社 会計 会費 機会 社会 形式 方式 正式 公式 株式 様式 書式`,
	noun | vague: `meeting+ event+ appointment+ appt session+ class classes lesson+ call visit reservation booking talk+
		game+ match matches practice+ party trip+ course review show program programme presentation+ shift+ check-in check-out
		予約 会議 行事 イベント`,
	noun: `conference+ seminar+ webinar+ workshop+ lecture+ colloquium symposium summit forum meetup+ meet-up hackathon
		convention congress expo exhibition fair fayre fete festival carnival gala concert+ recital+ performance+ musical
		rehearsal+ audition+ tryout+ try-outs tournament+ championship+ race regatta marathon fun_run swim_meet scrimmage
		training camp retreat offsite outing excursion tour hike picnic barbecue bbq potluck dinner lunch luncheon brunch
		breakfast supper banquet drinks coffee happy_hour reception wedding funeral memorial ceremony graduation prom
		dance disco birthday celebration farewell shower reunion gathering get-together social fundraiser auction raffle parade
		assembly agm hearing interview+ exam+ examination quiz orientation open_house open_day open_evening
		parents_evening parents'_evening parents’_evening picture_day photo_day sports_day field_day inset_day
		training_day pajama_day non-uniform_day work_day workday photos bake_sale book_sale plant_sale yard_sale
		garage_sale jumble_sale rummage_sale cleanup clean-up blood_drive food_drive checkup check-up cleaning
		consultation vaccination+ surgery screening inspection installation viewing fitting haircut dentist vet
		flight stay demo briefing standup sync kickoff kick-off town_hall all-hands teleconference defense defence
		tutorial panel choir club no_school half_term half-term spring_break winter_break fall_break summer_break
		midterm+ swimming fire_drill+ drill+ pictures holiday+ early_dismissal early_release closure sleepover playdate nativity movie_night game_night quiz_night
		bingo worship outage maintenance premiere showcase competition contest election
		会 式 祭 祭り まつり 遠足 旅行 合宿 参観 面談 面接 懇談 試験 テスト 検診 健診 診断 診察 接種 試合 練習 稽古 レッスン 教室 講座
		講演 講習 研修 セミナー 打ち合わせ 打合せ 打合わせ ミーティング コンサート ライブ 公演 訓練 清掃 掃除 点検 工事 訪問 見学 体験
		学習 休校 休園 休業 休み バザー キャンプ パーティー ランチ 食事 フェア ワークショップ 宿泊 搭乗 設置 断水 停電 検査 説明 発表`,
	happens: `held take_place takes_place taking_place join_us join_me invite invites invited save_the_date see_you
		scheduled booked confirmed meet meets host hosts hosting attend mark_your_calendar+ is_on are_on be_on
		getting_married reopen reopens resumes how_about what_about suits are_you_free starts begins kicks_off runs come_to come_along speak speaking arriving be_closed is_closed are_closed
		開催 実施 行い 行う 行われ 開き 開かれ 予定 集合 伺い お伺い お待ちして ご参加 お越し 開始`,
	future: `will 'll ’ll is are going_to next upcoming shall let's let’s please ます です 次回`,
	past: `was were had did went came ago last_week last_month yesterday happened occurred took joined attended met said
		told sent received called wrote spoke talked discussed enjoyed wrapped_up finished ended won reported died born closed_at opened_at rose fell
		announced arrived left saw got made gave began started
		thanks_for thank_you_for since ました でした 前回 先日`,
	trade: `invoice+ receipt+ payment+ paid charged billed billing bill balance statement refund+ autopay subscription
		renew renews renewal expire+ expired expiry expiration exp valid offer+ coupon+ discount+ discounted promo sale_ends
		deal+ shipped shipping ships estimated_delivery tracking warranty trial price+ transaction+ purchase+ order_placed
		release+ released version changelog interest_rate shares earnings password sign-in login returns return_window
		請求 引き落とし 引落 振替 支払 有効期限 ご利用 利用日 ポイント セール キャンペーン クーポン 発送 注文日 決済 返品`,
	advert: `shop_now buy_now order_now free_shipping promo_code coupon_code while_supplies_last blowout clearance 送料無料 今すぐ購入`,
	aside | hours: `office_hours opening_hours business_hours opening_times store_hours we_are_open we're_open we’re_open
		lines_are_open open_daily open_monday open_mon open_weekdays 営業時間 診療時間 受付時間 開館時間 営業日 定休 年中無休`,
	aside: `unsubscribe copyright all_rights_reserved we're_here we’re_here as_of effective dated posted
		postedby published issued last_updated last_modified generated printed date_of_birth out_of_the_office out_of_office
		on_vacation on_leave back_in_the_office get_back_to_you have_a_good have_a_great have_a_nice forwarded_by
		配信停止 発行 現在 時点 生年月日 お問い合わせ お問合せ 施行`,
	deadline: `due deadline+ no_later_than rsvp closes close_on close_at submit submission+ notification camera-ready respond reply register_by
		までに 締切 締め切り 〆切 期限 必着`,
	paperwork: `slip+ form+ fee+ dues tuition deposit rent paperwork permit passport licence license visa waiver+ timesheet+ homework essay+ assignment+ application+ entries consent 提出 申込 申し込 出欠`,
	unsure: `if unless in_case rain_date backup_date otherwise might would_have may_be can_be
		場合 雨天 荒天 予備日 際は 可能性`,
	unable: `can't_do can’t_do can't_make can’t_make cannot_make cannot_attend can't_attend unable unavailable not_available
		doesn't_work doesn’t_work won't_work won’t_work i'm_away i’m_away i_am_away 都合が悪 都合がつ 難しい`,
	moved: `had_to_reschedule have_to_reschedule need_to_reschedule having_to_reschedule had_to_rearrange had_to_postpone had_to_change
		we_push i_push moved moving move rescheduled rescheduling postponed pushed_back pushed_to brought_forward changed switched
		it's_now it’s_now rearranged put_off minutes_later minutes_earlier hour_later hour_earlier new_start_time
		pushed pushing extended put_back now_due will_instead bumped delayed shifted relocated now_starts now_start now_begins now_departs now_leaves
		new_venue new_location ずらし 遅らせ 早めます 早まり 振り替え
		new_date new_time is_now will_now 延期 変更 順延 繰り下げ 繰り上げ`,
	cancelled: `cancelled canceled cancelling canceling called_off is_off have_to_cancel need_to_cancel had_to_cancel must_cancel decided_to_cancel having_to_cancel
		not_take_place not_be_held not_go_ahead not_be_going_ahead not_going_ahead not_meet
		won't_take_place won’t_take_place won't_go_ahead won’t_go_ahead won't_be_going_ahead won’t_be_going_ahead
		no_meeting no_practice no_class no_classes no_rehearsal no_training no_lesson+ no_session+ no_game no_club
		to_call_off decision_to_cancel no_longer_take_place no_longer_be_held no_longer_going_ahead 見送る
		rained_out rained_off snowed_out washed_out scrapped are_off not_happening no_longer_happening not_be_running not_run
		お休みとさせ お休みさせ お休みとなり お休みになり お休みします お休みとし 休止 見送り 取り消し キャンセルし キャンセルいたし キャンセルさせ キャンセルが完了 キャンセルを受け付け
		中止 休講 取りやめ 取り止め キャンセルされ キャンセルとなり キャンセルを承り`,
	former: `instead_of rather_than originally previously old_date old_time 変更前 当初`,
	prelude: `doors gates arrive arrival be_there registration refreshments warm-up warm_up warmups setup set-up boarding drop-off drop_off drop_it drop_him drop_her drop_them drop_your line_up
		開場 受付`,
	ending: `end ends finish finishes until till done over_by back_by back_at back_around return returning arrives lands
		pick-up pickup pick_up wrap_up check-out checkout 終了 解散 到着 帰着 チェックアウト`,
	evening: `dinner supper drinks concert+ recital+ disco dance party prom gala evening night tonight movie film pub bar show
		parents_evening parents'_evening parents’_evening movie_night game_night quiz_night 飲み会 懇親会 夕食`,
	daily:       `every_day each_day daily 毎日 毎朝`,
	weekly:      `weekly every_week each_week every_weekday weekdays mondays tuesdays wednesdays thursdays fridays saturdays sundays 毎週` + eachWeekday("every_") + eachWeekday("each_"),
	fortnightly: `fortnightly biweekly every_other_week every_two_weeks every_2_weeks 隔週` + eachWeekday("every_other_"),
	monthly:     `monthly every_month each_month of_the_month every_first every_second every_third every_fourth every_last 毎月`,
	venue: `room hall gym gymnasium library cafeteria canteen auditorium lobby office field park pool deck playground church
		centre center studio clinic cafe restaurant pub theatre theater building campus school classroom garden court
		conference_room meeting_room museum zoo hotel station boardroom lounge`,
}

var weekdayNames = []string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"}

func eachWeekday(prefix string) (list string) {
	for _, name := range weekdayNames {
		list += " " + prefix + name
	}
	return list
}

// A field is what a label such as "Where:" introduces.
type field uint8

const (
	noField field = iota
	whenField
	timeField
	placeField
	titleField
	headerField // of a mail that is pasted in
	asideField
)

var fields = func() map[string]field {
	byLabel := map[string]field{}
	for f, list := range map[field]string{
		whenField: `when date dates day date/time date_and_time date_&_time 日時 日程 期日 日にち 日付 期間 開催日 開催日時
			実施日 予約日時 ご予約日時 予約日 ご予約日 来店日時 ご来店日時 受診日 受診日時 公演日 公演日時 訪問日時 作業日時 とき`,
		timeField:   `time times start starts start_time kickoff 時間 時刻 開始 開演 開始時間 開始時刻`,
		placeField:  `where place location venue room address field 場所 会場 集合場所 開催場所 宿舎 行き先 行先 店舗 ところ`,
		titleField:  `what event title topic course class activity service treatment procedure reason_for_visit 宿泊施設 施設名 ホテル名 宿名 メニュー コース 診療内容 予約内容 講座 講座名 科目 イベント名 公演名 件名 内容 行事 行事名 演題 テーマ`,
		headerField: `to cc sent subject 差出人 宛先 送信日時`,
		asideField:  `hours open tel phone fax`,
	} {
		for label := range set(list) {
			byLabel[label] = f
		}
	}
	return byLabel
}()

// functionWords cannot be part of an event's or a place's name.
var functionWords = set(`a an the our your my their his her its this that these those next last upcoming each every some any no
	is are was were be been being am will would can could shall should may must has have had do does not
	i we you they he she it us me them there here who which what when where how why i'm i'll we'll we're we've i've you're it's there's that's let's
	on at in to for from by of with about into until till and or but so if as then also just now please
	manage fancy moved cancelled canceled postponed hold holding host hosting attend join having get grab see give giving take bring collect make reminder remember forget cancel postpone reschedule return submit
	starts start begins begin ends runs meets takes another both two three again today tomorrow tonight`)
