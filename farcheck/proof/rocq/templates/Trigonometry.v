(* The laws, the derivatives and the Taylor series of sin and cos, and the laws of atan. *)
Set Warnings "-ambiguous-paths".
Require Import Coquelicot.Coquelicot.
Require Export Farcheck.Functions.

Lemma atan_range u : True -> - PI / 2 < atan u /\ atan u < PI / 2. Proof. intro; apply atan_bound. Qed.
Lemma atan_value : atan (-1) = - PI / 4 /\ atan 0 = 0 /\ atan 1 = PI / 4.
Proof. change (-1) with (- (1)); rewrite atan_opp, atan_0, atan_1; lra. Qed.
Lemma atan_order u v : True -> True -> u < v -> atan u < atan v. Proof. intros _ _; apply atan_increasing. Qed.
Lemma atan_mirror u : True -> atan u + atan (- u) = 0. Proof. rewrite atan_opp; lra. Qed.
Lemma atan_slope u : True -> slope atan u (1 / (1 + u ^ 2)). Proof. differentiate; auto; field; nra. Qed.
Lemma asin_arc u : -1 <= u /\ u <= 1 -> sin (asin u) = u. Proof. apply sin_asin. Qed.
Lemma atan_arc u : True -> sin (atan u) = u * cos (atan u).
Proof. rewrite sin_atan, cos_atan; lra. Qed.

Lemma sin_small u : 0 < u -> - u < sin u /\ sin u < u.
Proof.
  split; [| now apply sin_lt_x]. pose proof (SIN_bound u); pose proof pi_range.
  destruct (Rlt_dec u PI); [pose proof (sin_gt_0 u) |]; lra.
Qed.
Lemma sin_range u : True -> -1 <= sin u /\ sin u <= 1 /\ (u = 0 -> sin u = 0) /\
  (0 < u -> - u < sin u /\ sin u < u /\ (u < PI -> 0 < sin u)) /\
  (u < 0 -> u < sin u /\ sin u < - u /\ (- PI < u -> sin u < 0)).
Proof.
  pose proof (SIN_bound u); pose proof (sin_neg u); repeat split; try lra; [intros ->; apply sin_0 | ..].
  1-3: pose proof (sin_small u); pose proof (sin_gt_0 u); lra.
  all: pose proof (sin_small (- u)); pose proof (sin_gt_0 (- u)); lra.
Qed.
Lemma cos_range u : True -> -1 <= cos u /\ cos u <= 1 /\ (u = 0 -> cos u = 1) /\
  (Rabs u < PI / 2 -> 0 < cos u) /\ (Rabs u = PI / 2 -> cos u = 0) /\
  (PI / 2 < Rabs u -> Rabs u < PI * 3 / 2 -> cos u < 0) /\ (0 < Rabs u -> Rabs u < PI * 2 -> cos u < 1).
Proof.
  pose proof (COS_bound u); pose proof (Rabs_pos u); pose proof pi_range.
  assert (E : cos u = cos (Rabs u)) by (unfold Rabs; destruct Rcase_abs; now rewrite ?cos_neg).
  repeat split; try lra; [intros ->; apply cos_0 | ..]; rewrite E; intros.
  - apply cos_gt_0; lra.
  - rewrite <- cos_PI2; congruence.
  - apply cos_lt_0; lra.
  - replace (Rabs u) with (2 * (Rabs u / 2)) by lra; rewrite cos_2a_sin.
    assert (0 < sin (Rabs u / 2)) by (apply sin_gt_0; lra); nra.
Qed.
Lemma sin_slope u : True -> slope sin u (cos u). Proof. intro; apply derivable_pt_lim_sin. Qed.
Lemma cos_slope u : True -> slope cos u (- sin u). Proof. intro; apply derivable_pt_lim_cos. Qed.
(* The angle t has the cosine c and the sine s. *)
Definition angle t c s := cos t = c /\ sin t = s.
Lemma angle_turns k : whole k -> angle (PI * 2 * k) 1 0.
Proof.
  intros [z ->]; replace (PI * 2 * IZR z) with (2 * (IZR z * PI)) by ring; unfold angle.
  rewrite cos_2a_sin, sin_2a, sin_eq_0_1 by (now exists z); lra.
Qed.
Lemma angle_plus u {t c s} : angle t c s -> angle (t + u) (c * cos u - s * sin u) (s * cos u + c * sin u).
Proof. intros [<- <-]; split; [apply cos_plus | apply sin_plus]. Qed.
Lemma angle_minus u {t c s} : angle t c s -> angle (t - u) (c * cos u - s * - sin u) (s * cos u + c * - sin u).
Proof. intro A; rewrite <- (cos_neg u), <- sin_neg; now apply angle_plus. Qed.
Lemma angle_equal total {t c s} : angle t c s -> total = t -> angle total c s. Proof. now intros ? ->. Qed.

(* wave k is the k-th derivative of sin. *)
Fixpoint wave k x := match k with O => sin x | 1%nat => cos x | S (S j) => - wave j x end.
Lemma wave_laws k : forall x, (Rabs (wave k x) <= 1 /\ slope (wave k) x (wave (S k) x)) /\
  Rabs (wave (S k) x) <= 1 /\ slope (wave (S k)) x (- wave k x).
Proof.
  induction k as [| k IH]; intro x.
  - repeat split; try apply Rabs_le; [apply SIN_bound | now apply sin_slope | apply COS_bound | now apply cos_slope].
  - destruct (IH x) as [[A B] C]; split; [exact C | split].
    + cbn [wave]; now rewrite Rabs_Ropp.
    + exact (derivable_pt_lim_opp _ _ _ B).
Qed.
Fixpoint taylor k c h n := match n with O => 0 | S j => taylor k c h j + wave (k + j) c * h ^ j / INR (fact j) end.
Lemma monomial_slope j h : slope (fun t => t ^ S j / INR (fact (S j))) h (h ^ j / INR (fact j)).
Proof.
  eapply slope_equal; [apply slope_div_constant, derivable_pt_lim_pow |]; rewrite fact_simpl, mult_INR; simpl pred.
  field; split; [apply INR_fact_neq_0 | now apply not_0_INR].
Qed.
Lemma taylor_slope k c n h : slope (fun t => taylor k c t (S n)) h (taylor (S k) c h n) /\ taylor k c 0 (S n) = wave k c.
Proof.
  induction n as [| n [A B]]; [split; [simpl; apply slope_constant | simpl; rewrite Nat.add_0_r; field] |].
  set (m := S n) in *; split; [| cbn [taylor]; rewrite B; unfold m; simpl pow; lra].
  apply (derivable_pt_lim_ext (fun t => taylor k c t m + wave (k + m) c * (t ^ m / INR (fact m)))); [intro; cbn [taylor]; lra |].
  eapply slope_equal; [apply slope_add; [exact A | apply slope_mul; [apply slope_constant | apply monomial_slope]] |].
  unfold m; cbn [taylor]; rewrite Nat.add_succ_comm; lra.
Qed.
Lemma below_primitive g d G D h : g 0 = 0 -> G 0 = 0 -> 0 <= h -> (forall t, slope g t (d t)) -> (forall t, slope G t (D t)) ->
  (forall t, 0 <= t -> Rabs (d t) <= D t) -> Rabs (g h) <= G h.
Proof.
  intros Z Y [H | <-] A B L; [| rewrite Z, Y, Rabs_R0; lra].
  assert (K : forall s, s = 1 \/ s = -1 -> s * g 0 + G 0 <= s * g h + G h).
  { intros s E; pose proof (fun t => slope_add _ _ t _ _ (slope_mul _ _ t _ _ (slope_constant s t) (A t)) (B t)) as F.
    apply (rises_le _ _ 0 h (fun t _ => slope_continuous _ _ _ (F t)) (fun t _ => F t)); auto.
    intros t r; assert (Rabs (d t) <= D t) by (apply L; lra); destruct E as [-> | ->]; split_Rabs; lra. }
  pose proof (K 1); pose proof (K (-1)); split_Rabs; lra.
Qed.
Lemma wave_near n : forall k c h, Rabs (wave k (c + h) - taylor k c h n) <= Rabs h ^ n / INR (fact n).
Proof.
  induction n as [| n IH]; intros k c h; [simpl; rewrite Rminus_0_r; destruct (wave_laws k (c + h)); lra |].
  assert (E : exists s, Rabs s = 1 /\ h = s * Rabs h) by (destruct (Rle_dec 0 h); [exists 1 | exists (-1)]; split_Rabs; lra).
  destruct E as (s & U & E); rewrite E at 1 2.
  apply (below_primitive (fun t => wave k (c + s * t) - taylor k c (s * t) (S n))
    (fun t => (wave (S k) (c + s * t) - taylor (S k) c (s * t) n) * s) (fun t => t ^ S n / INR (fact (S n)))
    (fun t => t ^ n / INR (fact n))); [| simpl pow; lra | apply Rabs_pos | | apply monomial_slope |].
  - rewrite Rmult_0_r, Rplus_0_r, (proj2 (taylor_slope k c n 0)); lra.
  - intro t; apply (slope_chain (fun u => wave k (c + u) - taylor k c u (S n)) (fun t => s * t)); [differentiate; auto; lra |].
    apply (derivable_pt_lim_minus (fun u => wave k (c + u))), taylor_slope; rewrite <- Rmult_1_r.
    apply (slope_chain (wave k) (fun u => c + u)); [differentiate; auto; lra | apply wave_laws].
  - intros t T; specialize (IH (S k) c (s * t)); rewrite Rabs_mult, U, Rmult_1_l, (Rabs_pos_eq t T) in IH.
    rewrite Rabs_mult, U; lra.
Qed.
Fixpoint factorial n := match n with O => 1%Z | S j => (Z.of_nat n * factorial j)%Z end.
Lemma factorial_spec n : IZR (factorial n) = INR (fact n).
Proof. induction n; auto; cbn [factorial]; now rewrite fact_simpl, mult_INR, mult_IZR, IHn, <- INR_IZR_INZ. Qed.
Lemma taylor_next k c h j p : p = taylor k c h j -> p + wave (k + j) c * h ^ j / IZR (factorial j) = taylor k c h (S j).
Proof. intros ->; now rewrite factorial_spec. Qed.
Lemma wave_taylor k n c u p : p = taylor k c (u - c) n -> Rabs (wave k u - p) <= Rabs (u - c) ^ n / IZR (factorial n).
Proof. intros ->; rewrite factorial_spec; replace u with (c + (u - c)) at 1 by ring; apply wave_near. Qed.
