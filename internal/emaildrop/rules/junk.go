package rules

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/mail"
)

// The kinds of evidence about why a mail was written.
const (
	selling   cue = 1 << iota // only a seller says it
	urging                    // a seller says it, and so may a school or a club
	bait                      // a swindler says it
	community                 // it addresses the people of a school, a club or a street
	personal                  // it speaks of something that the reader has arranged
)

var motives = newLexicon(map[cue]string{
	0: `book_sale bake_sale plant_sale yard_sale garage_sale jumble_sale rummage_sale uniform_sale cake_sale`,
	selling: `members_get members_save members_only enroll_now enrol_now seats_left view_listing treat_yourself treat_mom treat_mum treat_dad reserve_a_table_today 新商品 新作
		%_off percent_off shop_now shop_the shop_our shop_early shop_online buy_now buy_one order_now free_shipping free_delivery promo_code coupon_code
		discount_code use_code with_code at_checkout while_supplies_last while_stocks_last blowout clearance sale_ends sale_starts flash_sale
		offer_ends offer_valid offer_expires special_offer+ exclusive_offer+ limited_time limited-time save_up_to save_$ save_£ save_big half_price half-price 3_for_2 2_for_1 for_the_price_of weekend_only today_only sunday_only days_only
		best_price+ lowest_price+ low_fares fares_from prices_from from_just from_only from_$ from_£ deals doorbuster+ new_arrivals new_collection bonus_points double_points
		free_trial free_gift free_webinar live_webinar free_masterclass free_seminar free_consultation no_obligation upgrade_now terms_apply t&cs_apply exclusions_apply
		presale pre-sale on_sale black_friday cyber_monday in_store in-store marketing_emails promotional_email+ advertisement
		%off ％off %オフ ％オフ 円off 円引 割引 半額 送料無料 今すぐ購入 セール クーポン キャンペーン 特価 お得 期間限定 数量限定 会員限定 ポイント還元 倍！ 先行販売 先行予約
		無料セミナー 無料ウェビナー 無料相談 特典 【pr】 [pr] 【広告】 メルマガ メールマガジン`,
	urging: `don't_miss don’t_miss hurry last_chance act_now register_now register_today book_now book_today sign_up_now sign_up_today join_now get_tickets
		get_your_tickets buy_tickets save_your_seat save_your_spot save_my_seat reserve_your claim_your secure_your grab_your limited_seats seats_are_limited spots_are_limited
		last_call per_person just_announced 税込 ご来場 ご予約はこちら 商品を見る selling_fast exclusive unlock discover boost vip early_bird early-bird sale offer+ discount+ save learn_how learn_more webinar
		今すぐ お見逃しなく 見逃せない 限定 最大 先着 残りわずか 無料 エントリー プレゼント ポイント お申し込みはこちら お申込みはこちら 詳しくはこちら`,
	bait: `you_have_won you've_won you’ve_won you_won been_selected your_prize to_claim claim_your lottery inheritance beneficiary bitcoin crypto guaranteed
		wire_transfer gift_card+ verify_your confirm_your_identity be_suspended been_suspended be_locked be_deleted be_deactivated unusual_activity final_notice final_warning
		act_now immediately urgent bank_details card_details processing_fee redelivery_fee antivirus call_now call_support to_dispute this_charge you_are_owed eligible_for_a_refund forfeit forfeited did_not_authorize dear_customer dear_winner
		当選 不審な 不正利用 本人確認 アカウントを停止 利用を停止 利用停止 利用制限 至急 未納 最終通告 必ず儲`,
	community: `parent+ families carers guardians pupil+ student+ teacher+ principal headteacher pta pto volunteer+ resident+ neighbors neighbours tenants
		congregation parish committee agm minutes_of coach rehearsal+ fundraiser proceeds members bulletin hi_all hello_all dear_all hi_everyone the_club our_club library church choir 図書館 公民館 だより homework
		保護者 児童 生徒 園児 学級 町内 自治会 子ども会 居住者 役員 部員 団員`,
	personal: `your_appointment your_booking your_reservation your_registration your_tickets_are your_e-ticket+ your_itinerary your_flight your_lesson
		is_confirmed are_confirmed you're_registered you’re_registered you_are_registered you're_booked you’re_booked you_are_booked you're_going you’re_going
		you_registered for_registering for_booking booking_reference booking_ref confirmation_number confirmation_code order_number
		予約番号 受付番号 予約内容 予約日時 予約確定 予約完了 予約が完了 承りました 申込完了 お申し込みありがとう お申込みありがとう ご予約ありがとう`,
})

// sellers are the names of the mailboxes that adverts come from.
var sellers = set("deals deal offers offer promo promos promotions marketing sale sales specials rewards mag magazine mailmag campaign")

// MaybeAdvert is the flag of an event in bulk mail that has some selling words, but too few to be sure.
const MaybeAdvert = "the mail may be an advert"

// Junk says why a mail's dates are not the reader's own, or returns "" if they may be. doubtful is set
// if it comes close to being an advert.
//
// Bulk mail alone is no advert, since a school's newsletter is bulk too. It takes selling words, and
// more of them if the mail speaks to a community.
func Junk(m *mail.Mail) (reason string, doubtful bool) {
	switch {
	case m.Spam:
		return "a spam filter marked it", false
	case m.AutoReply:
		return "it is an automatic reply", false
	}
	n := countMotives(m)
	if n[bait] >= 3 && n[community]+n[personal] == 0 || m.Unauthentic && n[bait]+n[selling] > 0 {
		return "it looks like a scam", false
	}
	reserved := slices.ContainsFunc(m.Events, func(e event.Event) bool { return !strings.HasPrefix(e.Quote, event.FromInvitation) })
	if reserved || n[selling]+n[urging] == 0 {
		return "", false
	}
	const nearly, enough = 3, 5
	score := 2*n[selling] + min(n[urging], 3) - 3*n[community] - 6*n[personal]
	if m.Bulk {
		score += 2
	}
	if mailbox, _, _ := strings.Cut(m.From, "@"); sellers[mailbox] {
		score += 2
	}
	if score >= enough {
		return "it looks like an advert", false
	}
	return "", m.Bulk && score >= nearly && n[community] == 0
}

// countMotives counts the different phrases of each kind in a mail.
func countMotives(m *mail.Mail) map[cue]int {
	texts := []string{m.Subject}
	for _, part := range m.Parts {
		texts = append(texts, part.Text)
	}
	for _, e := range m.Events {
		texts = append(texts, e.Title)
	}
	lower := lowerASCII(strings.Join(texts, "\n"))
	n, seen := map[cue]int{}, map[string]bool{}
	for _, h := range motives.find(lower) {
		if seen[lower[h.from:h.to]] {
			continue
		}
		seen[lower[h.from:h.to]] = true
		for kind := selling; kind <= personal; kind <<= 1 {
			if h.cue.any(kind) {
				n[kind]++
			}
		}
	}
	return n
}

// sells reports whether s is an advert within another mail, such as the offer under a booking.
func (d *document) sells(s *sentence) bool {
	c := motives.cues(d.lower[s.from:s.to])
	return c.any(selling) && !c.any(personal|community) && !s.cues.any(happens)
}
